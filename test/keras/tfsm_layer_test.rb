# frozen_string_literal: true

require "json"
require "test_helper"
require_relative "../support/checked_calls"

class KerasTFSMLayerTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  TFSMLayer = Keras::Layers::TFSMLayer
  FOLDER = File.join(ROOT, "test/fixtures/saved_functions")
  RECORDED = JSON.parse(File.read("#{FOLDER}/tuned.json")).freeze
  X, Y = RECORDED.values_at("x", "y")

  def base(**options) = TFSMLayer.new("#{FOLDER}/base", **options)
  def around(layer) = Keras::Sequential.new([Keras::Input([3]), layer, Keras::Layers::Dense.new(1)])
  def values(layer) = layer.get_weights.map(&:value)
  def train(model) = model.compile(optimizer: :sgd, loss: :mse).tap { _1.fit(X, Y, verbose: 0) }

  def test_fine_tuning_gives_pythons_weights
    model = around(base(call_training_endpoint: "train", trainable: true))
    model.layers.last.set_weights(RECORDED["before"].last(2))
    model.compile(optimizer: Keras::Optimizers::SGD.new(0.05, momentum: 0.9), loss: :mse)
    model.fit(X, Y, batch_size: 4, epochs: 10, shuffle: false, verbose: 0)

    assert_equal RECORDED["after"].size, model.weights.size
    RECORDED["after"].zip(model.weights) { |wanted, weight| assert_close wanted, weight, 1e-5, weight.name }
    assert_close RECORDED["predicted"], model.predict(X)
  end

  def test_it_is_frozen_until_it_is_thawed
    layer = checked(TFSMLayer, :new, "#{FOLDER}/base")
    before = values(layer)
    model = train(around(layer))

    assert_equal [before, 0], [values(layer), layer.trainable_weights.size]
    layer.trainable = true
    train(model)

    assert_equal([true, true, true, true, false, false], values(layer).zip(before).map { |now, was| now != was })
  end

  def test_inputs_take_the_dtypes_of_the_endpoint
    assert_equal base.call([[1.0, 2.0, 3.0]]), checked(base, :call, [[1, 2, 3]])
    assert_equal [[2, 6]], TFSMLayer.new("#{MODELS}/scaler", :__call__).call([[1, 2]]).value
    assert_equal [3], TFSMLayer.new("#{MODELS}/scaler", :scale).call([1], by: 3).value
    assert_refused(/\(TensorFlow::Keras::Layers::TFSMLayer\): .*serve\(\w+: float\[nil, 3\]\)/m) { base.call([[1]]) }
  end

  def test_a_signature_or_a_function_with_several_inputs_in_a_functional_model
    inputs = {a: Keras::Input([1], name: "a"), b: Keras::Input([1], name: "b")}
    pair, features = %w[pair features].map { TFSMLayer.new("#{FOLDER}/arguments", call_endpoint: _1) }
    model = Keras::Model.new(inputs, [pair.call(inputs)["difference"], features.call(inputs)])

    assert_equal [[[2]], [[2]]], model.predict({a: [[3]], b: [[1]]}).map(&:value)
    assert_equal [base.call(X)], base(call_endpoint: "serving_default").call(X).values
  end

  def test_checkpoints_weights_and_exports
    trained = train(around(base(trainable: true)))
    restored, loaded = Array.new(2) { around(base(trainable: true)).compile(optimizer: :sgd, loss: :mse) }
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(model: restored).restore(Tf::Train::Checkpoint.new(model: trained).save("#{folder}/c"))
      loaded.load_weights(trained.save_weights("#{folder}/m.weights.h5"))

      assert_equal [values(trained)] * 2, [values(restored), values(loaded)]
      assert_close trained.predict(X), Tf.load_model(trained.export("#{folder}/m")).predict(X).values.first
    end
  end

  def test_a_keras_file_opens_the_saved_model_only_when_told_to
    trained = train(around(base(trainable: true)))
    Dir.mktmpdir do |folder|
      path = trained.save("#{folder}/m.keras")

      assert_equal trained.predict(X), Keras.load_model(path, safe_mode: false).predict(X)
      assert_refused(/runs its code.*safe_mode: false/) { Keras.load_model(path) }
      assert_refused(/safe_mode: false/) { Tf.load_model(path) }
    end
    assert_refused(/safe_mode: false/) { TFSMLayer.from_config(base.get_config) }
    assert_equal values(base), values(TFSMLayer.from_config(base.get_config, safe_mode: false))
  end

  def test_pythons_keras_file
    model = Dir.chdir(FOLDER) { Keras.load_model("tuned.keras", safe_mode: false) }

    assert_close RECORDED["predicted"], model.predict(X)
    assert_equal 20, model.optimizer.iterations.value
  end

  def test_copies_have_their_own_weights
    model = train(around(base(trainable: true)))
    before = model.predict(X)
    copy = model.dup
    clone = Keras.clone_model(model)

    assert_equal [before, values(base)], [copy.predict(X), values(clone.layers.first)]
    [copy, clone].each { train(_1) }

    refute_equal model.layers.first.call(X), copy.layers.first.call(X)
    assert_equal before, model.predict(X)
    assert_refused(/Marshal cannot hold/, Tf::UnimplementedError) { Marshal.dump(base) }
  end

  def test_an_export_takes_the_table_of_a_loaded_model
    input = Keras::Input([], dtype: :string)
    model = Keras::Model.new(input, TFSMLayer.new("#{MODELS}/words", call_endpoint: "lookup").call(input))

    Dir.mktmpdir do |folder|
      model.export(folder)

      assert_equal [[1, -1]], Tf.load_model(folder).predict(%w[python perl]).values.map(&:value)
    end
  end

  def test_what_cannot_be_a_layer
    assert_refused(/no endpoint "x"; it has .*"serve"/, Tf::NotFoundError) { base(call_endpoint: "x") }
    assert_refused(/no endpoint "x"/, Tf::NotFoundError) { base(call_training_endpoint: "x") }
    assert_refused(/since it has no object graph/, Tf::UnimplementedError) do
      TFSMLayer.new("#{ROOT}/test/fixtures/composites/graph")
    end
    assert_refused(/it is no SavedModel/) { TFSMLayer.new("#{MODELS}/pair.tflite") }
    assert_refused(/there is no model/, Tf::NotFoundError) { TFSMLayer.new("#{MODELS}/none") }
  end
end
