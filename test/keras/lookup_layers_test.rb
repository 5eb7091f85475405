# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Category, hashing, lookup and text layers, against what test/oracle/record_lookup_layers.py recorded.
class KerasLookupLayersTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze

  File.foreach("#{FIXTURES}/lookup_layers.jsonl").with_index do |line, index|
    record = JSON.parse(line)
    define_method(:"test_recorded_#{index}_#{record["class"]}") do
      layer = checked(Layers.const_get(record["class"]), :new, **record["options"].transform_keys(&:to_sym))
      checked layer, :adapt, record["batches"].each if record["batches"]
      crosses = layer.is_a?(Layers::HashedCrossing)
      inputs = (crosses ? record["input"] : [record["input"]]).map { Tf.constant(_1) }
      wired = inputs.map { Keras::Input(_1.shape.drop(1), dtype: _1.dtype) }
      x, ends = [inputs, wired].map { crosses ? _1 : _1.first }
      model = Keras::Model.new(ends, checked(layer, :call, ends))

      assert_agrees record["output"], checked(layer, :call, x)
      assert_agrees record["output"], reloaded(model).predict(x)
      assert_equal record["learned"], learned_by(layer) if record["learned"]
      read layer, :get_config, *Keras.const_get(:Declaration).of(layer.class).checks.keys
    end
  end

  def test_a_file_from_python_survives_a_copy_a_save_and_an_export
    model = Keras.load_model("#{FIXTURES}/lookups.keras")
    x, outputs = JSON.load_file("#{FIXTURES}/lookups.json").values_at("x", "outputs")
    served = Dir.mktmpdir { Tf.load_model(model.export("#{_1}/m")).predict({text: x.first, code: x.last}) }

    [model.predict(x), model.dup.predict(x), reloaded(model).predict(x), served.sort.map(&:last)].each do |results|
      outputs.zip(results) { |wanted, found| assert_agrees wanted, found }
    end
  end

  def test_a_lookup_works_after_a_fork
    model = text_model(Layers::StringLookup.new(vocabulary: %i[a b]))
    model.predict(["a"])
    child = fork { exit!(model.predict(%w[b z]).value == [[2], [0]]) }

    assert_predicate Process.wait2(child).last, :success?
  end

  def test_a_model_follows_a_later_vocabulary_and_its_copy_does_not
    layer = Layers::StringLookup.new
    model = text_model(layer)

    assert_raises(Tf::FailedPreconditionError) { layer.call(["a"]) }
    assert_refused(/no vocabulary yet/) { reloaded(model).predict(["a"]) }
    layer.adapt(Tf::Data::Dataset.from_tensor_slices([%w[a b b], [0, 1, 0]]).batch(1), steps: 1)
    copy = model.dup

    assert_equal [[1], [0]], model.predict(%w[a b]).value
    checked layer, :set_vocabulary, %w[b a]

    assert_equal [[[2]], [[1]]], [model, copy].map { _1.predict(["a"]).value }
  end

  def test_a_model_trains_on_texts
    texts = ["good film", "bad film", "so good", "so bad"]
    model = text_model(Layers::TextVectorization.new(output_mode: :count).adapt(texts), Layers::Dense.new(1))
    model.compile(optimizer: Keras::Optimizers::SGD.new(0.2), loss: :mse)

    assert_operator model.fit(texts, [1, 0, 1, 0], epochs: 30, verbose: 0).history[:loss].last, :<, 0.01
  end

  def test_tokens_that_lines_cannot_hold_are_saved
    [%W[a\nb c], ["c", ""], ["c\r", "\u2028"]].each do |tokens|
      layer = Layers::StringLookup.new(output_mode: :tf_idf).set_vocabulary(tokens, idf_weights: [2, 4])

      assert_equal [[0, 2, 0], [0, 0, 4], [3, 0, 0]], reloaded(text_model(layer)).predict([*tokens, "z"]).value
    end
  end

  def test_tokens_with_one_key_are_told_apart
    buckets = Layers.const_get(:Buckets)
    real = buckets.method(:of)
    # Few keys, so that tokens share them with each other and with strangers.
    stubbing(buckets, :of, ->(values, _, salt) { real.call(values, 2, salt) }) do
      layer = Layers::StringLookup.new(vocabulary: %w[a b c d])

      assert_equal [1, 2, 3, 4, *[0] * 22], layer.call([*"a".."z"]).value
    end
  end

  def test_a_vocabulary_from_a_file
    Dir.mktmpdir do |folder|
      File.write("#{folder}/ids.txt", "30\n10\n")

      assert_equal [-1, 30, 10], Layers::IntegerLookup.new(vocabulary: "#{folder}/ids.txt").get_vocabulary
      assert_refused(/cannot name a file/) { Layers::IntegerLookup.from_config({"vocabulary" => "#{folder}/ids.txt"}) }
    end
  end

  def vocabulary_in(bytes)
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/words.txt", bytes)
      Layers::StringLookup.new(vocabulary: "#{folder}/words.txt").get_vocabulary.drop(1)
    end
  end

  def test_a_vocabulary_file_as_editors_save_it
    ["\uFEFFcafé\r\na b\r\n", "café\ra b", "café\na b\n\n\n", "\uFEFFcafé\r\na b".encode("UTF-16LE")].each do |text|
      assert_equal ["café", "a b"], vocabulary_in(text)
    end
    assert_refused(/line 2 of .* is empty/) { vocabulary_in("a\n\nb") }
    assert_refused(/line 2 of .* is not UTF-8/) { vocabulary_in("a\ncafé".encode("Windows-1252")) }
    assert_refused(/line 1 of .* is not UTF-8/) { vocabulary_in("a\nb".encode("UTF-16LE")) }
    assert_raises(Tf::NotFoundError) { Layers::StringLookup.new(vocabulary: __dir__) }
  end

  def test_a_saved_vocabulary_that_is_not_utf8_warns
    model = text_model(Layers::StringLookup.new.set_vocabulary(["caf\xE9".b]))

    assert_output(nil, /is not UTF-8/) { reloaded(model) }
  end

  def test_texts_of_other_shapes_and_lambdas
    layer = Layers::TextVectorization.new(vocabulary: %w[a b])
    hot = Layers::TextVectorization.new(vocabulary: %w[a], output_mode: :one_hot)
    own = Layers::TextVectorization.new(vocabulary: %w[A B], standardize: ->(x) { Tf::Strings.upper(x) },
                                        split: ->(x) { Tf.stack([x, x], axis: 1) })

    assert_equal [[3, 2], [[], []]], [layer.call("b a").value, layer.call(["", "!"]).value]
    assert_equal [[[0, 1]], [[0, 0]]], hot.call(["a", ""]).value
    assert_equal [[3, 3], [0, 0]], own.call(["b", ""]).value
  end

  def test_count_weights_and_large_ids
    counter = Layers::CategoryEncoding.new(3, :count)
    ids = Tf.constant([(2**30) + 1.0], dtype: :double)

    assert_equal [[0.5, 0, 3]], checked(counter, :call, [[0, 2, 2]], count_weights: [[0.5, 1, 2]]).value
    assert_equal [1], Layers::IntegerLookup.new(vocabulary: [(2**30) + 1]).call(ids).value
  end

  def test_bad_settings
    assert_refused(/"a" more than once/) { Layers::StringLookup.new(vocabulary: %w[a a]) }
    assert_refused(/out of place/) { Layers::IntegerLookup.new(vocabulary: [1, 0], mask_token: 0) }
    assert_refused(/max_tokens is 2/) { Layers::StringLookup.new(2, vocabulary: %w[a b]) }
    assert_refused(/idf_weights/) { Layers::StringLookup.new(vocabulary: %w[a], output_mode: :tf_idf) }
    assert_refused(/rising order/) { Layers::Discretization.new([2, 1]) }
    assert_refused(/either bin_boundaries: or num_bins:/) { Layers::Discretization.new }
    assert_raises(Tf::UnimplementedError) { Layers::Hashing.new(2, sparse: true) }
  end

  def test_bad_inputs
    strict = Layers::StringLookup.new(vocabulary: %w[a], num_oov_indices: 0)
    hot = Layers::IntegerLookup.new(output_mode: :one_hot).adapt([1]).tap { _1.call([1]) }

    assert_refused(/vocabulary lacks.*emu/) { strict.call(%w[a emu]) }
    assert_refused(/vocabulary lacks.*emu/) { text_model(strict).predict(%w[a emu]) }
    assert_refused(/must be strings/) { strict.call([1]) }
    assert_refused(/was given its vocabulary/) { strict.adapt(%w[b]) }
    assert_refused(/got floats/) { Layers::HashedCrossing.new(2).call([Tf.constant([1.5])] * 2) }
    assert_refused(/non-negative/) { Layers::CategoryEncoding.new(2).call([[-1]]) }
    assert_raises(Tf::FailedPreconditionError) { hot.adapt([1, 2]) }
  end

  private

  def text_model(*layers) = Keras::Sequential.new([Keras::Input([1], dtype: :string), *layers])
  def reloaded(model) = Dir.mktmpdir { Keras.load_model(model.save("#{_1}/m.keras")) }
  def learned_by(layer) = layer.is_a?(Layers::Discretization) ? layer.bin_boundaries : checked(layer, :get_vocabulary)

  def assert_agrees(wanted, found)
    assert_equal Tf.constant(wanted).shape, found.shape
    found.dtype == :float ? assert_close(wanted, found, 1e-5) : assert_equal(wanted, found.value)
  end
end
