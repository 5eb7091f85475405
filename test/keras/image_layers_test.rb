# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Resizing, augmentation, Pipeline, SpectralNormalization and MelSpectrogram.
class KerasImageLayersTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers

  File.foreach("#{ROOT}/test/fixtures/keras/image_layers.jsonl").with_index do |line, index|
    record = JSON.parse(line)
    define_method(:"test_recorded_#{index}_#{record["subject"]["class_name"]}") do
      layer = Layers.get(record["subject"])
      x = wave(record["shape"], 0)
      checked(layer, :call, x)
      run = ->(input) { layer.call(input, training: true) }
      spec = Tf::TensorSpec.new(x.num_dims > 2 ? [*x.shape[..-2].map { nil }, x.shape.last] : x.shape.map { nil })
      [run, Tf.function(input_signature: [spec], &run)].each do |function|
        layer.set_weights(layer.weights.each_with_index.map { |weight, place| wave(weight.shape, 2 + place) })

        assert_close record["output"], function.call(x), 1e-3
        record["weights"].zip(layer.weights) { |wanted, found| assert_close wanted, found.read_value, 1e-4 }
      end
      config = layer.get_config
      read layer, *config.keys.map(&:to_sym)

      assert_equal config, layer.class.from_config(JSON.parse(config.to_json)).get_config
    end
  end

  def test_each_image_has_its_own_draw_within_the_bounds
    ramp = Tf.tile(Tf.reshape(Tf.range(9.0), [1, 1, 9, 1]), [400, 9, 1, 1])
    # What the pixel to the right of the centre, which is 5, may become.
    {Layers::RandomBrightness.new(0.1, [0, 10], 1) => [4, 6], Layers::RandomContrast.new(0.5, seed: 1) => [5, 5.5],
     Layers::RandomContrast.new([0.2, 0.4], seed: 1) => [4.8, 5.4], Layers::RandomZoom.new(0.5, seed: 1) => [4.5, 5.5],
     Layers::RandomTranslation.new(0.1, [0, 1 / 9r], seed: 1) => [4, 5],
     Layers::RandomRotation.new(0.25, seed: 1) => [4, 5]}.each do |layer, bounds|
      bounds.zip(layer.call(ramp)[0.., 4, 5, 0].value.minmax) { |wanted, found| assert_in_delta wanted, found, 0.05 }
      assert_equal ramp, layer.call(ramp, training: false)
    end
  end

  def test_flips
    image = [[[1], [2]], [[3], [4]]]
    {horizontal: [2, 1, 4, 3], vertical: [3, 4, 1, 2], horizontal_and_vertical: [4, 3, 2, 1]}.each do |mode, flipped|
      layer = checked(Layers::RandomFlip, :new, mode, 1)
      counts = layer.call([image] * 200).value.map { _1.flatten.map(&:to_i) }.tally

      assert_equal [[1, 2, 3, 4], flipped], counts.keys.sort
      assert_in_delta 100, counts[flipped], 30
      assert_equal [2, 2, 1], layer.call(image).shape
    end
  end

  def test_a_random_crop_reaches_every_place
    layer = Layers::RandomCrop.new(2, 2, 1)
    image = Tf.reshape(Tf.range(12.0), [3, 4, 1])
    traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, 1])]) { layer.call(_1) }

    [layer, traced].each do |crop|
      assert_equal [0, 1, 2, 4, 5, 6], Array.new(60) { crop.call(image).value.flatten.first }.uniq.sort
    end
    assert_equal image, layer.call(image, training: false)
    assert_equal [nil, 2, 2, 1], layer.call(Keras::Input([3, 4, 1])).shape
  end

  def test_a_dataset_maps_single_images
    pipeline = Layers::Pipeline.new([Layers::Resizing.new(1, 1), Layers::RandomBrightness.new([0.5, 0.5], [0, 8])])
    images = Tf::Data::Dataset.from_tensor_slices(Tf.ones([2, 3, 3, 1]))

    assert_equal [[[[5]]]] * 2, images.map(&pipeline).to_a.map(&:value)
  end

  def test_resizing_rounds_integers
    resized = Layers::Resizing.new(1, 4).call(Tf.constant([[[0], [255]]], dtype: :uint8))

    assert_equal [:uint8, [0, 64, 191, 255]], [resized.dtype, resized.value.flatten]
  end

  def test_a_model_trains_and_is_saved_and_exported
    augment = Layers::Pipeline.new([Layers::RandomRotation.new(0.1), Layers::RandomZoom.new(0.1), Layers::Dense.new(1)])
    model = Keras::Sequential.new([Keras::Input([5, 5, 1]), augment, Layers::RandomFlip.new, Layers::Resizing.new(4, 4),
                                   Layers::RandomContrast.new(0.1, [-9, 9]), Layers::RandomBrightness.new(0.1, [-9, 9]),
                                   Layers::RandomCrop.new(3, 3), Layers::CenterCrop.new(2, 2), Layers::Flatten.new,
                                   Layers::SpectralNormalization.new(Layers::Dense.new(1))])
    x = wave([3, 5, 5, 1], 0)
    before = model.get_weights.first
    model.compile(optimizer: :adam, loss: :mse).fit(x, [1, 2, 3], verbose: 0)

    refute_equal before, model.get_weights.first
    Dir.mktmpdir do |folder|
      assert_close model.call(x), model.dup.predict(x)
      assert_close model.call(x), Keras.load_model(model.save("#{folder}/m.keras")).predict(x)
      assert_close model.call(x), Tf.load_model(model.export("#{folder}/m")).predict(x)[:output_0]
    end
  end

  def test_a_checkpoint_holds_inner_layers_and_random_state
    x = wave([2, 3, 3, 1], 0)
    saved, restored = Array.new(2) do
      steps = [Layers::RandomZoom.new(0.5), Layers::SpectralNormalization.new(Layers::Dense.new(2))]
      Layers::Pipeline.new(steps).tap { _1.call(x) }
    end
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(model: restored).restore(Tf::Train::Checkpoint.new(model: saved).save("#{folder}/c"))
    end

    assert_equal saved.call(x), restored.call(x)
  end

  def test_a_layer_before_a_warp_trains
    dense = Layers::Dense.new(1, kernel_initializer: :zeros)
    model = Keras::Sequential.new([Keras::Input([2, 2, 1]), dense, Layers::RandomZoom.new(0.1)])
    x = Tf.ones([3, 2, 2, 1])
    model.compile(optimizer: :sgd, loss: :mse).fit(x, x, batch_size: 2, verbose: 0)

    assert_in_delta 0.0392, dense.kernel.value.flatten.first, 1e-4
  end

  def test_spectral_normalization_of_zeros_and_of_a_frozen_layer
    layer = Layers::SpectralNormalization.new(Layers::Embedding.new(2, 1, embeddings_initializer: :zeros))

    assert_equal [[0]], layer.call([1], training: true).value
    refute_equal [[0]], layer.vector_u.value
    layer.layer.trainable = false

    assert_refused(/freeze the SpectralNormalization/, Tf::UnimplementedError) { layer.call([1], training: true) }
  end

  def test_a_spectrogram_has_a_known_shape
    assert_equal [nil, 4, 7], Layers::MelSpectrogram.new(32, 16, num_mel_bins: 4).call(Keras::Input([96])).shape
  end

  def test_bad_settings
    assert_refused(/not both/) { Layers::Resizing.new(1, 1, :nearest, true, true) }
    assert_refused(/mode must be one of/) { Layers::RandomFlip.new(:diagonal) }
    assert_refused(/factor must be a number in -1..1/) { Layers::RandomRotation.new(30) }
    assert_refused(/width_factor must be above -1/) { Layers::RandomZoom.new(0.1, [-1, 0]) }
    assert_refused(/value_range must be two numbers/) { Layers::RandomContrast.new(0.1, 255) }
    assert_refused(/at least one layer/) { Layers::Pipeline.new([]) }
    assert_refused(/at most fft_length/) { Layers::MelSpectrogram.new(8, 4, 9) }
    assert_refused(/half of sampling_rate/) { Layers::MelSpectrogram.new(max_freq: 9000) }
  end

  def test_bad_inputs
    assert_refused(/must be \[height, width, channels\] or/) { Layers::RandomFlip.new.call([[1]]) }
    assert_refused(/no Hash/, Tf::UnimplementedError) { Layers::RandomFlip.new.call({images: Tf.ones([1, 1, 1])}) }
    assert_refused(/more than 1024 samples/) { Layers::MelSpectrogram.new.call([1, 2]) }
    assert_refused(/neither a kernel/) { Layers::SpectralNormalization.new(Layers::ReLU.new).call([[1]]) }
  end

  private

  # The same values as in test/oracle/record_image_layers.py.
  def wave(shape, phase) = Tf.reshape(Array.new(shape.reduce(:*)) { Math.sin((_1 * 1.7) + phase) }, shape)
end
