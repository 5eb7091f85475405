# frozen_string_literal: true

require_relative "architecture"

module TensorFlow
  module Keras
    module Architectures
      # Four stages of bottleneck blocks, each stage twice as wide as the one before.
      class ResNet < Architecture
        BLOCK_COUNTS = {
          "ResNet50" => [3, 4, 6, 3], "ResNet101" => [3, 4, 23, 3], "ResNet152" => [3, 8, 36, 3]
        }.freeze
        BGR_MEANS = [103.939, 116.779, 123.68].freeze

        def self.preprocess(x)
          x = Ops.cast(x, :float32)
          channels = x.shape&.last || 3
          Backend.invalid!("RGB images have 3 channels, got shape #{x.shape}") if channels != 3

          Ops.subtract(Ops.flip(x, axis: -1), Backend.floats(BGR_MEANS))
        end

        private

        def published_file
          "tensorflow/keras-applications/resnet/" \
            "#{model_name}_weights_tf_dim_ordering_tf_kernels#{"_notop" unless top?}.h5"
        end

        def features(images)
          x = Layers::ZeroPadding2D.new(3, name: "conv1_pad").call(images)
          x = relu(conv_and_norm(x, 64, 7, "conv1", strides: 2), "conv1_relu")
          x = Layers::ZeroPadding2D.new(1, name: "pool1_pad").call(x)
          x = Layers::MaxPooling2D.new(3, strides: 2, name: "pool1_pool").call(x)
          BLOCK_COUNTS.fetch(name).each_with_index { |count, index| x = stage(x, count, index) }
          x
        end

        def classifier(x) = predictions(pool(x, "avg"))

        def stage(x, count, index)
          (1..count).reduce(x) do |input, number|
            strides = number == 1 && index.positive? ? 2 : 1
            block(input, 64 * (2**index), strides, "conv#{index + 2}_block#{number}")
          end
        end

        def block(input, filters, strides, name)
          wide = 4 * filters
          fits = input.shape.last == wide
          shortcut = fits ? input : conv_and_norm(input, wide, 1, "#{name}_0", strides:)
          x = relu(conv_and_norm(input, filters, 1, "#{name}_1", strides:), "#{name}_1_relu")
          x = relu(conv_and_norm(x, filters, 3, "#{name}_2", padding: :same), "#{name}_2_relu")
          x = conv_and_norm(x, wide, 1, "#{name}_3")
          relu(Layers::Add.new(name: "#{name}_add").call([shortcut, x]), "#{name}_out")
        end

        def conv_and_norm(x, filters, size, name, **options)
          x = Layers::Conv2D.new(filters, size, name: "#{name}_conv", **options).call(x)
          Layers::BatchNormalization.new(axis: 3, epsilon: 1.001e-5, name: "#{name}_bn").call(x)
        end

        def relu(x, name) = Layers::Activation.new(:relu, name:).call(x)
      end
    end
  end
end
