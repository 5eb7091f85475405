# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Convolutions, pooling, padding, cropping and upsampling.
class KerasSpatialLayersTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers

  File.foreach("#{ROOT}/test/fixtures/keras/spatial_layers.jsonl").with_index do |line, index|
    record = JSON.parse(line)
    define_method(:"test_recorded_#{index}_#{record["subject"]["class_name"]}") do
      layer = Layers.get(record["subject"])
      x = wave(record["shape"], 0)
      wired = checked(layer, :call, Keras::Input(x.shape.drop(1)))
      layer.set_weights(layer.weights.each_with_index.map { |weight, place| wave(weight.shape, 2 + place) })

      assert_equal [nil, *checked(layer, :call, x).shape.drop(1)], wired.shape
      assert_as_recorded record, layer, x
      assert_config_kept layer
    end
  end

  def test_an_autoencoder_trains_and_is_saved_and_exported
    model = Keras::Sequential.new([Keras::Input([nil, nil, 1]), Layers::ZeroPadding2D.new,
                                   Layers::SeparableConv2D.new(2, 3, 2), Layers::Conv2DTranspose.new(2, 3, 2, :same),
                                   Layers::UpSampling2D.new([1, 2]), Layers::DepthwiseConv2D.new(1, [1, 2]),
                                   Layers::Cropping2D.new, Layers::Conv2DTranspose.new(1, 1)])
    x = wave([3, 4, 6, 1], 0)
    losses = model.compile(optimizer: :sgd, loss: :mse).fit(x, x, epochs: 3, verbose: 0).history["loss"]
    other = wave([1, 8, 2, 1], 1)

    assert_operator losses.last, :<, losses.first
    Dir.mktmpdir do |folder|
      assert_close model.call(other), Keras.load_model(model.save("#{folder}/m.keras")).predict(other)
      assert_close model.call(other), Tf.load_model(model.export("#{folder}/m")).predict(other)[:output_0]
    end
  end

  def test_volumes_train_under_xla
    model = Keras::Sequential.new([Keras::Input([2, 2, 2, 1]), Layers::Dense.new(2), Layers::ZeroPadding3D.new(2),
                                   Layers::Cropping3D.new, Layers::MaxPooling3D.new, Layers::AveragePooling3D.new,
                                   Layers::GlobalMaxPool3D.new])
    results = [true, false].map do |jit_compile|
      copy = model.dup.compile(optimizer: :sgd, loss: :mse, jit_compile:)
      copy.tap { _1.train_on_batch(wave([1, 2, 2, 2, 1], 1), [[1, 2]]) }.get_weights.first
    end

    assert_close(*results)
  end

  def test_two_different_strides_agree_with_a_grouped_convolution
    x = wave([1, 6, 5, 2], 0)
    %i[valid same].each do |padding|
      depthwise = Layers::DepthwiseConv2D.new(3, [2, 1], padding).tap { _1.build(x.shape) }
      grouped = Layers::Conv2D.new(2, 3, [2, 1], padding, groups: 2).tap { _1.build(x.shape) }
      grouped.kernel.assign(Tf.reshape(depthwise.kernel, [3, 3, 1, 2]))

      assert_close grouped.call(x), depthwise.call(x)
    end
  end

  def test_adaptive_pooling_to_one_position_is_global_pooling
    x = wave([2, 3, 4, 2], 0)

    assert_close Layers::GlobalAvgPool2D.new(keepdims: true).call(x), Layers::AdaptiveAveragePooling2D.new(1).call(x)
  end

  def test_the_interpolations_of_keras_2
    x = wave([1, 2, 2, 1], 0)
    %i[gaussian mitchellcubic].each do |interpolation|
      layer = checked(Layers::UpSampling2D, :new, 2, interpolation:)

      assert_close Tf::Image.resize(x, [4, 4], method: interpolation), layer.call(x)
    end
  end

  def test_each_weight_has_its_own_constraint
    layers = [Layers::Conv1D, Layers::Conv1DTranspose].map { _1.new(2, 1, kernel_constraint: :non_neg) }
    layers << Layers::DepthwiseConv1D.new(1, bias_constraint: :non_neg)
    layers << Layers::SeparableConv1D.new(2, 1, depthwise_constraint: :non_neg)
    layers << Layers::SeparableConv1D.new(2, 1, pointwise_constraint: :non_neg)
    model = Keras::Sequential.new([Keras::Input([1, 2]), *layers])
    model.set_weights(model.weights.map { -Tf.ones_like(_1) })
    model.compile(optimizer: Keras::Optimizers::SGD.new(1e-6), loss: :mse).train_on_batch([[[1, 2]]], [[[0, 0]]])
    held = layers.map { |layer| layer.weights.index { Tf.reduce_min(_1).value.zero? } }

    assert_equal [0, 0, 1, 0, 1], held
  end

  def test_bad_settings
    assert_refused(/output_padding must be below the strides/) { Layers::Conv2DTranspose.new(1, 3, output_padding: 1) }
    assert_refused(/even window/) { Layers::Conv1DTranspose.new(1, 2, 2, :same, output_padding: 0) }
    assert_refused(/dilation_rate must be 1 where/) { Layers::Conv3DTranspose.new(1, 2, 2, dilation_rate: 2) }
    assert_refused(/padding must be one of valid, same,/) { Layers::SeparableConv1D.new(1, 2, padding: :causal) }
    assert_refused(/cropping must be an Integer of 0 or more/) { Layers::Cropping1D.new(-1) }
    assert_refused(/padding must be one Integer or 3/) { Layers::ZeroPadding3D.new([1, 1]) }
    assert_refused(/cropping must be one Integer or 2 for an axis/) { Layers::Cropping2D.new([[1], 1]) }
    assert_refused(/size must be a positive Integer/) { Layers::UpSampling3D.new(0) }
    assert_refused(/output_size must be a positive Integer/) { Layers::AdaptiveMaxPooling2D.new([2, nil]) }
    assert_refused(/only data_format/, Tf::UnimplementedError) { Layers::Cropping3D.new(data_format: :channels_first) }
  end

  def test_bad_inputs
    assert_refused(/leaves nothing of shape \[1, 2, 1\]/) { Layers::Cropping1D.new.call([[[1], [2]]]) }
    assert_refused(/spatial sizes must be known/) { Layers::AdaptiveMaxPooling1D.new(2).call(Keras::Input([nil, 1])) }
    assert_refused(/empty along axis 1/) { Layers::AdaptiveMaxPooling1D.new(2).call(Tf.ones([1, 0, 1])) }
    assert_refused(/must be \[batch, depth, height, width, channels\]/) { Layers::Conv3D.new(1, 1).call([[1]]) }
    assert_refused(/cannot both be above 1/) { Layers::Conv3D.new(1, 1, 2, dilation_rate: 2).call([[[[[1]]]]]) }
    [Layers::Conv1D, Layers::Conv1DTranspose, Layers::DepthwiseConv1D, Layers::SeparableConv1D].each do |kind|
      layer = kind.new(2, 1).tap { _1.build([nil, 3, 1]) }

      assert_refused(/must have 1 channels, got shape \[1, 3, 2\]/) { layer.call(Tf.ones([1, 3, 2])) }
    end
  end

  private

  # The same values as in test/oracle/record_spatial_layers.py.
  def wave(shape, phase) = Tf.reshape(Array.new(shape.reduce(:*)) { Math.sin((_1 * 1.7) + phase) }, shape)

  # Eagerly, and traced with every size unknown that the layer allows.
  def assert_as_recorded(record, layer, x)
    factors = wave(Tf.constant(record["output"]).shape, 1)
    run = ->(input) { output_and_gradients(layer, input, factors) }
    unknown = layer.respond_to?(:output_size) ? 1 : x.num_dims - 1
    spec = Tf::TensorSpec.new(([nil] * unknown) + x.shape.drop(unknown))
    [run, Tf.function(input_signature: [spec], &run)].each do |function|
      [record["output"], *record["gradients"]].zip(function.call(x)) do |wanted, found|
        assert_close wanted, found, 1e-4
      end
    end
  end

  def output_and_gradients(layer, x, factors)
    tape = Tf::GradientTape.new
    y = tape.record do
      tape.watch(x)
      layer.call(x)
    end
    [y, *tape.gradient(y, [x, *layer.weights], output_gradients: factors)]
  end

  def assert_config_kept(layer)
    config = checked(layer, :get_config)
    read layer, *config.keys.map(&:to_sym)

    assert_equal config, layer.class.from_config(JSON.parse(config.to_json)).get_config
  end
end
