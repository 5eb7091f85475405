# frozen_string_literal: true

module TensorFlow
  module Keras
    # The convolutions.
    module Layers
      # What convolutions and pools share. A subclass has `rank` spatial axes.
      class Windowed < Layer
        fixed data_format: "channels_last"

        private

        def paddings = %w[valid same]

        # The 1 of Conv1D, also in a subclass of it.
        def rank
          self.class.ancestors.lazy.filter_map { |ancestor| ancestor.name&.[](/::Layers::\w+(\d)D\z/, 1) }.first.to_i
        end

        def setting(name, value)
          case name
          when :padding then choice(name, value, *paddings)
          when :kernel_size, :strides, :dilation_rate, :pool_size then value && sizes(name, value)
          else super
          end
        end

        def sizes(name, value)
          all = value.is_a?(Array) ? value : [value] * rank
          all.size == rank ? all.map { |size| count(name, size) } : refuse(name, value, "one Integer or #{rank}")
        end

        def spatial(inputs) = ranked(floats(inputs), rank + 2, "the input, with its batch and channels,")

        def channels_of(shape)
          return shape.last if shape&.size == rank + 2

          invalid!("the input needs a batch, #{rank} spatial axes and channels, got shape #{shape}")
        end
      end

      # Conv1D and Conv2D.
      class Convolution < Windowed
        settings :filters, :kernel_size, strides: 1, padding: "valid"
        keyword_settings dilation_rate: 1, groups: 1, activation: nil, use_bias: true,
                         kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                         kernel_regularizer: nil, bias_regularizer: nil
        fixed kernel_constraint: nil, bias_constraint: nil

        attr_reader :kernel, :bias

        def build(input_shape)
          channels = channels_of(input_shape)
          divisible = [channels, filters].all? { |size| (size.to_i % groups).zero? }
          invalid!("groups must divide the channels and the filters") unless divisible
          @kernel = weight_named(:kernel, [*kernel_size, channels && (channels / groups), filters])
          @bias = weight_named(:bias, [filters]) if use_bias
        end

        def call(inputs)
          x = spatial(inputs)
          x = Tf.pad(x, [[0, 0], [dilation_rate.first * (kernel_size.first - 1), 0], [0, 0]]) if padding == "causal"
          y = groups == 1 ? convolve(x, @kernel) : convolve_in_groups(x)
          activate(use_bias ? NN.bias_add(y, @bias) : y)
        end

        private

        def convolve(x, kernel)
          NN.convolution(x, kernel, strides:, padding: padding == "same" ? :same : :valid, dilations: dilation_rate)
        end

        # The op's own groups have no gradient on the CPU.
        def convolve_in_groups(x)
          parts, kernels = [x, @kernel].map { |whole| Tf.split(whole, groups, axis: -1) }
          Tf.concat(parts.zip(kernels).map { |part, kernel| convolve(part, kernel) }, -1)
        end
      end

      # Over [batch, steps, channels]. It also takes `padding: :causal`.
      class Conv1D < Convolution
        private

        def paddings = [*super, "causal"]
      end

      # Over [batch, height, width, channels].
      class Conv2D < Convolution; end

      # Convolves each channel by itself.
      class DepthwiseConv2D < Windowed
        settings :kernel_size, strides: 1, padding: "valid", depth_multiplier: 1
        keyword_settings dilation_rate: 1, activation: nil, use_bias: true, depthwise_initializer: "glorot_uniform",
                         bias_initializer: "zeros", depthwise_regularizer: nil, bias_regularizer: nil
        fixed depthwise_constraint: nil, bias_constraint: nil

        attr_reader :kernel, :bias

        def build(input_shape)
          @kernel = weight_named(:kernel, [*kernel_size, channels_of(input_shape), depth_multiplier], role: :depthwise)
          @bias = weight_named(:bias, [input_shape.last * depth_multiplier]) if use_bias
        end

        def call(inputs)
          y = NN.depthwise_conv2d(spatial(inputs), @kernel, strides, padding, dilations: dilation_rate)
          activate(use_bias ? NN.bias_add(y, @bias) : y)
        end
      end

      private_constant :Windowed, :Convolution
    end
  end
end
