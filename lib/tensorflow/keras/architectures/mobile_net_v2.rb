# frozen_string_literal: true

require_relative "architecture"
require_relative "mobile_blocks"

module TensorFlow
  module Keras
    module Architectures
      # Inverted residual blocks: widen, filter each channel, and narrow again.
      class MobileNetV2 < Architecture
        include MobileBlocks

        DEFAULTS = {**Architecture::DEFAULTS, alpha: 1.0}.freeze
        # The width, the number of blocks, and the first one's strides.
        STAGES = [
          [16, 1, 1], [24, 2, 2], [32, 3, 2], [64, 4, 2], [96, 3, 1], [160, 3, 2], [320, 1, 1]
        ].freeze
        EXPANSION = 6
        PUBLISHED_SIZES = [96, 128, 160, 192, 224].freeze

        def self.preprocess(x) = Ops.subtract(Ops.true_divide(Ops.cast(x, :float32), 127.5), 1.0)

        private

        def model_name = "mobilenetv2_#{format("%.2f", alpha)}_#{@images.shape[1] || "None"}"
        def pool_name(_kind) = nil

        def published_file
          height, width = @options[:input_shape]
          size = height == width && PUBLISHED_SIZES.include?(height) ? height : 224
          "tensorflow/keras-applications/mobilenet_v2/mobilenet_v2_weights_tf_dim_ordering_" \
            "tf_kernels_#{alpha}_#{size}#{"_no_top" unless top?}.h5"
        end

        def features(images)
          x = conv(images, round_width(32 * alpha), "Conv1", size: 3, strides: 2)
          x = relu6(slow_norm(x, "bn_Conv1"), "Conv1_relu")
          blocks.each_with_index { |(filters, strides), id| x = block(x, filters, strides, id) }
          x = conv(x, last_width(1280), "Conv_1", padding: :valid)
          relu6(slow_norm(x, "Conv_1_bn"), "out_relu")
        end

        def classifier(x) = predictions(pool(x, "avg"))

        def blocks
          STAGES.flat_map do |width, count, strides|
            filters = round_width((width * alpha).floor)
            Array.new(count) { |index| [filters, index.zero? ? strides : 1] }
          end
        end

        def block(input, filters, strides, id)
          name = id.zero? ? "expanded_conv" : "block_#{id}"
          x = id.zero? ? input : expand(input, "#{name}_expand")
          x = depthwise(x, 3, strides, "#{name}_depthwise", pad_name: "#{name}_pad")
          x = relu6(slow_norm(x, "#{name}_depthwise_BN"), "#{name}_depthwise_relu")
          x = slow_norm(conv(x, filters, "#{name}_project"), "#{name}_project_BN")
          return x unless keeps_shape?(input, filters, strides)

          Layers::Add.new(name: "#{name}_add").call([input, x])
        end

        def expand(x, name)
          x = conv(x, EXPANSION * x.shape.last, name)
          relu6(slow_norm(x, "#{name}_BN"), "#{name}_relu")
        end

        def relu6(x, name) = Layers::ReLU.new(6.0, name:).call(x)
      end
    end
  end
end
