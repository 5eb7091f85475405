# frozen_string_literal: true

require_relative "photo_network"

module TensorFlow
  module Pretrained
    module Architectures
      # ResNet, with basic or bottleneck blocks.
      class ResNet < PhotoNetwork
        PREFIX = "resnet"
        LAST_LAYER = "classifier.1"
        DEFAULTS = {"embedding_size" => 64, "hidden_sizes" => [256, 512, 1024, 2048],
                    "depths" => [3, 4, 6, 3], "layer_type" => "bottleneck"}.freeze
        FIXED = {"num_channels" => 3, "hidden_act" => "relu"}.freeze
        # PyTorch's, in the order of the Keras layer's weights.
        NORM_WEIGHTS = %w[weight bias running_mean running_var].freeze
        BOTTLENECK_SHARE = 4

        def classifier_name = "ResNetForImageClassification"

        private

        def features(x)
          x = relu(unit("resnet.embedder.embedder", x, @config.count("embedding_size"), 7, 2))
          # Nothing is negative after a ReLU, so the zeros never change a maximum.
          x = Keras::Layers::MaxPooling2D.new(3, strides: 2).call(padded(x, 1))
          widths = @config.counts("hidden_sizes")
          depths = @config.counts("depths", widths.size)
          widths.zip(depths).each_with_index do |(width, depth), number|
            x = stage(number, x, width, depth)
          end
          Keras::Layers::GlobalAveragePooling2D.new.call(x)
        end

        def stage(number, input, width, depth)
          stride = number.positive? || @config["downsample_in_first_stage"] ? 2 : 1
          (0...depth).reduce(input) do |x, place|
            name = "resnet.encoder.stages.#{number}.layers.#{place}"
            block(name, x, width, place.zero? ? stride : 1)
          end
        end

        def block(name, input, width, stride)
          same_shape = input.shape.last == width && stride == 1
          shortcut = same_shape ? input : unit("#{name}.shortcut", input, width, 1, stride)
          residual = units(width, stride).each_with_index.reduce(input) do |x, (sizes, place)|
            unit("#{name}.layer.#{place}", place.zero? ? x : relu(x), *sizes)
          end
          relu(Keras::Layers::Add.new.call([residual, shortcut]))
        end

        # The filters, the kernel's size and the stride of each convolution in a block.
        def units(width, stride)
          basic = @config.choice("layer_type", %w[basic bottleneck]) == "basic"
          return [[width, 3, stride], [width, 3, 1]] if basic

          narrow = width / BOTTLENECK_SHARE
          first, second = @config["downsample_in_bottleneck"] ? [stride, 1] : [1, stride]
          [[narrow, 1, first], [narrow, 3, second], [width, 1, 1]]
        end

        # With a stride, Keras's "same" would pad one side more than the other.
        def unit(name, x, filters, size, stride)
          x = convolution("#{name}.convolution", padded(x, size / 2), filters, size, stride)
          norm = Keras::Layers::BatchNormalization.new(momentum: 0.9, epsilon: 1e-5)
          norm.call(x).tap do
            NORM_WEIGHTS.zip(norm.weights) do |part, weight|
              @wiring.link("#{name}.normalization.#{part}", weight)
            end
          end
        end

        def padded(x, margin) = margin.zero? ? x : Keras::Layers::ZeroPadding2D.new(margin).call(x)
        def relu(x) = Keras::Layers::ReLU.new.call(x)
      end
    end
  end
end
