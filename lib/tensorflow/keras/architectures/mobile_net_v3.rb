# frozen_string_literal: true

require_relative "architecture"
require_relative "mobile_blocks"

module TensorFlow
  module Keras
    module Architectures
      # MobileNetV2's blocks, some with wider windows, a gate on each channel, or hard SiLU. The
      # minimalistic form has none of those three.
      class MobileNetV3 < Architecture
        include MobileBlocks

        DEFAULTS = {
          **Architecture::DEFAULTS,
          alpha: 1.0, minimalistic: false, dropout_rate: 0.2, include_preprocessing: true
        }.freeze
        Block = Struct.new(:expansion, :width, :window, :strides, :gated, :activation)
        SMALL = [
          [1, 16, 3, 2, true, :relu],
          [72.0 / 16, 24, 3, 2, false, :relu],
          [88.0 / 24, 24, 3, 1, false, :relu],
          [4, 40, 5, 2, true, :hard_silu],
          *[[6, 40, 5, 1, true, :hard_silu]] * 2,
          *[[3, 48, 5, 1, true, :hard_silu]] * 2,
          [6, 96, 5, 2, true, :hard_silu],
          *[[6, 96, 5, 1, true, :hard_silu]] * 2
        ].freeze
        LARGE = [
          [1, 16, 3, 1, false, :relu],
          [4, 24, 3, 2, false, :relu],
          [3, 24, 3, 1, false, :relu],
          [3, 40, 5, 2, true, :relu],
          *[[3, 40, 5, 1, true, :relu]] * 2,
          [6, 80, 3, 2, false, :hard_silu],
          [2.5, 80, 3, 1, false, :hard_silu],
          *[[2.3, 80, 3, 1, false, :hard_silu]] * 2,
          *[[6, 112, 3, 1, true, :hard_silu]] * 2,
          [6, 160, 5, 2, true, :hard_silu],
          *[[6, 160, 5, 1, true, :hard_silu]] * 2
        ].freeze

        private

        def small? = name.end_with?("Small")
        def minimalistic? = @options[:minimalistic]
        def model_name = name
        def default_size = nil

        def published_file
          form = "#{small? ? "small" : "large"}#{"_minimalistic" if minimalistic?}"
          "tensorflow/keras-applications/mobilenet_v3/" \
            "weights_mobilenet_v3_#{form}_224_#{alpha}_float#{"_no_top_v2" unless top?}.h5"
        end

        def features(x)
          x = Layers::Rescaling.new(1 / 127.5, -1.0).call(x) if @options[:include_preprocessing]
          x = activate(slow_norm(conv(x, 16, "conv", size: 3, strides: 2), "conv_bn"))
          (small? ? SMALL : LARGE).each_with_index { |row, id| x = block(x, Block.new(*row), id) }
          activate(slow_norm(conv(x, round_width(6 * x.shape.last), "conv_1"), "conv_1_bn"))
        end

        def classifier(x)
          rate = checked(:dropout_rate, 0...1)
          x = Layers::GlobalAveragePooling2D.new(keepdims: true).call(x)
          x = activate(conv(x, last_width(small? ? 1024 : 1280), "conv_2", use_bias: true))
          x = Layers::Dropout.new(rate).call(x) if rate.positive?
          x = Layers::Flatten.new.call(conv(x, @classes, "logits", use_bias: true))
          Layers::Activation.new(@classifier_activation, name: "predictions").call(x)
        end

        def block(input, plan, id)
          name = id.zero? ? "expanded_conv" : "expanded_conv_#{id}"
          filters = round_width(plan.width * alpha)
          x = id.zero? ? input : expand(input, plan, "#{name}_expand")
          x = depthwise(x, minimalistic? ? 3 : plan.window, plan.strides, "#{name}_depthwise")
          x = activate(slow_norm(x, "#{name}_depthwise_bn"), plan.activation)
          x = gate(x, "#{name}_squeeze_excite") if plan.gated && !minimalistic?
          x = slow_norm(conv(x, filters, "#{name}_project"), "#{name}_project_bn")
          return x unless keeps_shape?(input, filters, plan.strides)

          Layers::Add.new(name: "#{name}_add").call([input, x])
        end

        def expand(x, plan, name)
          x = conv(x, round_width(x.shape.last * plan.expansion), name)
          activate(slow_norm(x, "#{name}_bn"), plan.activation)
        end

        def gate(input, name)
          channels = input.shape.last
          x = Layers::GlobalAveragePooling2D.new(keepdims: true, name: "#{name}_avg_pool")
                                            .call(input)
          x = conv(x, round_width(channels / 4), "#{name}_conv", use_bias: true)
          x = Layers::ReLU.new(name: "#{name}_relu").call(x)
          x = conv(x, channels, "#{name}_conv_1", use_bias: true)
          Layers::Multiply.new(name: "#{name}_mul").call([input, hard_sigmoid(x)])
        end

        # In three steps, since the depth of each layer decides its place in a weights file.
        def hard_sigmoid(x) = Ops.multiply(Layers::ReLU.new(6.0).call(Ops.add(x, 3.0)), 1.0 / 6)

        def activate(x, activation = :hard_silu)
          plain = minimalistic? || activation == :relu
          (plain ? Layers::ReLU.new : Layers::Activation.new(activation)).call(x)
        end
      end
    end
  end
end
