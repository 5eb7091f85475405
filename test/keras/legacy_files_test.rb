# frozen_string_literal: true

require "test_helper"
require "support/damage"

# HDF5 files in the layout from before .keras files. test/oracle/make_legacy_h5.py writes them.
class KerasLegacyFilesTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  FIXTURES = "#{ROOT}/test/fixtures/keras/legacy".freeze
  RECORDED = JSON.load_file("#{FIXTURES}/recorded.json").freeze
  X, Y = RECORDED.values_at("x", "y")

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  {"keras2" => Y, "keras2_0" => Y, "keras3" => Y, "masked" => [Y, Y]}.each do |name, targets|
    define_method("test_#{name}_predicts_evaluates_and_trains_as_in_python") do
      outputs, figures, trained = RECORDED[name].values_at("outputs", "figures", "trained")
      model = nil
      _, warnings = capture_io { model = Keras.load_model(fixture(name)) }

      assert_empty warnings.lines.grep_v(/starts afresh: its state is from Keras 2/)
      assert_close outputs, predicted(model)
      logs = model.evaluate(X, targets, verbose: 0, return_dict: true).transform_keys(&:to_s)

      assert_equal figures.keys.sort, logs.keys.sort
      assert_close figures.values, logs.values_at(*figures.keys)
      model.train_on_batch(X, targets)

      assert_close trained, predicted(model)
    end
  end

  def test_a_model_is_served_under_any_name
    FileUtils.cp(fixture("keras2"), "#{@folder}/model.bin")

    assert_close RECORDED["keras2"]["outputs"], Tf.load_model("#{@folder}/model.bin").predict(X).values.first
  end

  def test_a_model_is_saved_in_the_present_format
    path = Keras.load_model(fixture("keras2_0")).save("#{@folder}/a.keras")

    assert_close RECORDED["keras2_0"]["outputs"], Keras.load_model(path).predict(X)
    assert_output("", /decoder uses its mask beside initial_state/) { uncompiled(fixture("masked")).save(path) }
  end

  def test_an_optimizer_of_keras2
    optimizer = Keras.load_model(fixture("keras2_0")).optimizer
    optimizer.iterations.assign(4)

    assert_close 0.5 / (1 + (0.25 * 4)), optimizer.learning_rate
    assert_output("", /starts afresh/) { Keras.load_model(fixture("keras2")) }
    assert_silent { assert_nil uncompiled(fixture("keras2")).optimizer }
  end

  def test_weights_load_by_order_from_either_kind_of_file
    %w[weights keras2].each do |name|
      assert_close RECORDED["keras2"]["outputs"], nested.load_weights(fixture(name)).predict(X)
    end
    assert_close RECORDED["keras3"]["outputs"], nested.load_weights(fixture("keras3")).predict(X) * 3
  end

  def test_weights_that_do_not_fit_change_nothing
    thawed = nested.tap { _1.trainable = true }
    before = thawed.get_weights

    assert_refused(/has shape \[3, 3\].*same layers must be frozen/) { thawed.load_weights(fixture("weights")) }
    assert_equal before, thawed.get_weights
    assert_refused(/has 1 layers with weights, and the file has 4/) { dense.load_weights(fixture("weights")) }
    assert_refused(/has 1 weights, and the file has 2/) { dense(use_bias: false).load_weights(fixture("huge")) }
  end

  # Some releases of Keras ordered a nested model's weights without regard to what was frozen.
  def test_a_whole_model_finds_nested_weights_by_name
    path = changed("keras2", '"frozen", "trainable": false', '"frozen", "trainable": true ')

    assert_close RECORDED["keras2"]["outputs"], uncompiled(path).predict(X)
  end

  def test_what_cannot_load_says_why
    {fixture("lambda") => /"mine" cannot be loaded.*"Lambda".*Keras 2\.\d+ wrote it; export/,
     fixture("operator") => /"tf.math.multiply\w*" cannot be loaded.*"TFOpLambda"/,
     changed("keras2_0", "2.0.8", "1.2.2") => /Keras 1 wrote it.*Keras 2/,
     changed("keras2_0", '"SGD"', '"Eve"') => /Eve.*compile: false/}.each do |path, message|
      assert_refused(message, Tf::UnimplementedError) { Keras.load_model(path) }
    end
    assert_refused(/without a Keras model.*load_weights/) { Tf.load_model(fixture("weights")) }
  end

  def test_mirrored_kernels_are_refused
    path = changed("weights", "tensorflow", "theano\0\0\0\0")

    assert_refused(/Theano/, Tf::UnimplementedError) { nested.load_weights(path) }
  end

  def test_huge_declarations_take_no_memory
    path = changed("keras2_0", '"units": 2, "activation": "linear"', '"units": 40000000000              ')

    assert_refused(/shape \[2, 40000000000\], which is more than the file/, Tf::DataLossError) { uncompiled(path) }
    assert_refused(/far more than its size can hold/, Tf::DataLossError) { uncompiled(fixture("huge")) }
    assert_refused(/the file has \[1, #{2**40}\]/) { dense.load_weights(fixture("huge")) }
  end

  def test_damaged_files_raise_or_run
    linux_only
    seeds = 1..Integer(ENV.fetch("SEEDS", 70))

    assert_empty Sweep::Runner.new(seeds).failures(LegacyKerasDamage.new(fixture("keras2_0"))).map(&:to_s)
  end

  private

  def fixture(name) = "#{FIXTURES}/#{name}.h5"
  def uncompiled(path) = Keras.load_model(path, compile: false)
  def predicted(model) = model.predict(X).then { _1.is_a?(Array) ? _1.map(&:value) : _1 }
  def dense(**options) = Keras::Sequential.new([Keras::Input([1]), Layers::Dense.new(1, **options)])

  # The two texts have one length, so that nothing in the file moves.
  def changed(name, old, new)
    bytes = File.binread(fixture(name))

    assert_includes bytes, old
    "#{@folder}/#{new.hash}.h5".tap { File.binwrite(_1, bytes.gsub(old, new)) }
  end

  def nested
    stack = [Layers::Dense.new(3, trainable: false), Layers::BatchNormalization.new, Layers::Dense.new(3)]
    steps = Keras::Input([4, 3])
    x = Layers::Add.new.call([Keras::Sequential.new(stack).call(steps), Layers::Conv1D.new(3, 1).call(steps)])
    x = Layers::MultiHeadAttention.new(1, 3).call(x, steps)
    Keras::Model.new(steps, Layers::Bidirectional.new(Layers::GRU.new(1)).call(x))
  end
end
