# frozen_string_literal: true

require "test_helper"
require "support/zip_file"

# Files from earlier releases of Python's Keras. Those of Keras 3 are made by changing a present one.
class KerasEarlierReleasesTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  KERAS2 = JSON.load_file("#{FIXTURES}/keras2.json").freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_a_stored_training_default_does_not_stop_dropout
    input = Keras::Input([99])
    model = Keras::Model.new(input, Layers::Dropout.new(0.5).call(input, training: false))
    values = %w[3.13.2 3.14.0].map { reloaded(model, _1).call([[1] * 99], training: true).value.flatten.uniq.sort }

    assert_equal [[0, 2], [1]], values
  end

  def test_a_nested_model_stays_out_of_training
    input = Keras::Input([99])
    base = Keras::Sequential.new([Layers::Dropout.new(0.5)])
    model = reloaded(Keras::Model.new(input, base.call(input, training: false)), "3.13.2")

    assert_equal [[1] * 99], model.call([[1] * 99], training: true).value
  end

  def test_a_list_of_one_output_is_that_output
    input = Keras::Input([1])
    model = Keras::Model.new([input], [input / 2])

    assert_equal [[1]], reloaded(model, "3.0.5").predict([[2]]).value
    assert_equal [[[1]]], reloaded(model, "3.16.0").predict([[2]]).map(&:value)
  end

  def test_recurrent_layers_pass_their_masks_on
    stack = [Layers::Masking.new, Layers::Bidirectional.new(Layers::GRU.new(2, return_sequences: true)),
             Layers::LSTM.new(2, return_sequences: true), Layers::GlobalAveragePooling1D.new]
    model = reloaded(Keras::Sequential.new([Keras::Input([nil, 1]), *stack]), "3.15.0")

    assert_close model.predict([[[1], [2]]]), model.predict([[[1], [2], [0], [0]]])
    assert_output(nil, /passes its mask on/) { model.save("#{@folder}/again.keras") }
  end

  def test_old_names_and_forms_of_settings
    model = Keras::Sequential.new([Keras::Input([2]), Layers::Rescaling.new(1), Layers::Dense.new(2)])
    loaded = reloaded(model, "3.0.5") do |config|
      rescaling, dense = config["layers"].drop(1).map { _1["config"] }
      rescaling["scale"] = {class_name: "__numpy__", config: {value: [2, 3], dtype: "float32"}}
      dense["kernel_initializer"] = {class_name: "OrthogonalInitializer", config: {gain: 2}}
    end

    assert_equal [[2, 3], 2], [loaded.layers.first.scale, loaded.layers.last.kernel_initializer.gain]
  end

  def test_a_metric_without_a_dtype
    model = Keras::Sequential.new([Keras::Input([1]), Layers::Dense.new(1)])
    model.compile(loss: :mse, metrics: [Keras::Metrics::RootMeanSquaredError.new])
    loaded = reloaded(model, "3.0.5") { |_, compiled| compiled["metrics"].first["config"]["dtype"] = nil }

    assert_equal model.evaluate([[1]], [2], verbose: 0), loaded.evaluate([[1]], [2], verbose: 0)
  end

  def test_a_layer_as_an_activation
    model = Keras::Sequential.new([Keras::Input([1]), Layers::Activation.new(Layers::LeakyReLU.new(0.5))])

    assert_equal [[-1]], reloaded(model, "3.10.0").predict([[-2]]).value
  end

  def test_a_model_that_starts_inside_another_gets_its_own_weights
    input = Keras::Input([2])
    first, second = Array.new(2) { Layers::Dense.new(2) }
    model = Keras::Model.new(input, second.call(first.call(input)))
    loaded = reloaded(model, "3.0.5") { _1["input_layers"] = [[first.name, 0, 0]] }

    assert_close second.call([[1.0, 2.0]]), loaded.predict([[1, 2]])
  end

  def test_keras2_models_predict_and_train
    %w[functional sequential].each do |kind|
      model = nil
      capture_io { model = Keras.load_model("#{FIXTURES}/keras2_#{kind}.keras") }

      assert_close KERAS2[kind], model.predict(KERAS2["x"])
      assert_close KERAS2[kind], Keras.load_model(model.save("#{@folder}/a.keras")).predict(KERAS2["x"])
      data = [KERAS2["x"], [[9, 9]] * 2]
      before, = model.evaluate(*data, verbose: 0)
      model.fit(*data, epochs: 3, verbose: 0)
      after, = model.evaluate(*data, verbose: 0)

      assert_operator after, :<, before
    end
    assert_output("", /starts afresh/) { Keras.load_model("#{FIXTURES}/keras2_sequential.keras") }
  end

  def test_paths_from_windows
    stored = {"layers\\dense/vars/0" => Tf.constant([[3.0]])}
    model = Keras::Sequential.new([Keras::Input([1]), Layers::Dense.new(1, use_bias: false)])
    path = model.save("#{@folder}/a.keras")
    pieces = Keras.const_get(:Saving)::Hdf5Layout.new(stored).pieces
    ZipFile::ZIP.write(path, [["model.weights.h5", pieces]])

    assert_equal [[6]], model.load_weights(path).predict([[2]]).value
  end

  def test_keras2_has_a_steeper_hard_sigmoid
    model = Keras::Sequential.new([Keras::Input([3]), Layers::Activation.new(:hard_sigmoid)])
    loaded = reloaded(model, "2.15.0")
    copies = [loaded, reloaded(loaded, "3.16.0"), loaded.dup, Marshal.load(Marshal.dump(loaded))]

    copies.each { |copy| assert_close [[0, 0.7, 1]], copy.predict([[-2.6, 1, 2.6]]) }
  end

  private

  # The block may change the model's config, and that of `compile`.
  def reloaded(model, version)
    path = model.save("#{@folder}/old.keras")
    entries = ZipFile.read(path, %w[config.json model.weights.h5])
    described = JSON.parse(entries["config.json"])
    yield described["config"], described["compile_config"] if block_given?
    entries.update("config.json" => described.to_json, "metadata.json" => {keras_version: version}.to_json)
    File.binwrite(path, ZipFile.pack(entries))
    Keras.load_model(path)
  end
end
