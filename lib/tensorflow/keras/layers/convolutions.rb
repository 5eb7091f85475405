# frozen_string_literal: true

require_relative "convolutional"

module TensorFlow
  module Keras
    module Layers
      # What Conv1D, Conv2D and Conv3D share.
      class Convolution < Convolutional
        Declaration.write(self) do
          settings filters: :count, kernel_size: :sizes, strides: :sizes, padding: %w[valid same]
          keyword_settings dilation_rate: :sizes, groups: :count, activation: :activation,
                           use_bias: :any, kernel_initializer: :initializer,
                           bias_initializer: :initializer, kernel_regularizer: :regularizer,
                           bias_regularizer: :regularizer, kernel_constraint: :constraint,
                           bias_constraint: :constraint
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(filters, kernel_size, strides: 1, padding: "valid", dilation_rate: 1,
                       groups: 1, activation: nil, use_bias: true,
                       kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                       kernel_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       bias_constraint: nil, **options)
          super(filters:, kernel_size:, strides:, padding:, dilation_rate:, groups:, activation:,
                use_bias:, kernel_initializer:, bias_initializer:, kernel_regularizer:,
                bias_regularizer:, kernel_constraint:, bias_constraint:, **options)
        end

        # How many channels the result has.
        def filters = State.of(self)[:filters]

        # Into how many groups the channels are split, each with filters of its own.
        def groups = State.of(self)[:groups]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The limit on the kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The weight of shape `[*kernel_size, channels / groups, filters]`, once it is built.
        attr_reader :kernel

        # Makes the kernel and the bias.
        def build(input_shape)
          channels = input_shape.last
          unless [channels, filters].compact.all? { |size| (size % groups).zero? }
            Backend.invalid!("groups must divide the channels and the filters")
          end

          shape = [*kernel_size, channels && (channels / groups), filters]
          @kernel = Sliding.weight(self, "kernel", shape)
          @bias = Sliding.weight(self, "bias", [filters]) if use_bias
        end

        # Slides the filters over the input.
        def call(inputs)
          x = Sliding.input(inputs, @kernel.shape[-2] * groups)
          if Sliding.depthwise?(self, @kernel)
            per_channel = Tf.reshape(@kernel, [*kernel_size, groups, filters / groups])
            return Sliding.finish(self, Sliding.depthwise(self, x, per_channel))
          end

          x = Sliding.pad_causally(x, kernel_size.first, dilation_rate.first) if padding == "causal"
          y = Sliding.in_groups(x, @kernel, groups) do |part, weights|
            NN.convolution(part, weights, strides:, dilations: dilation_rate,
                                          padding: padding == "same" ? :same : :valid)
          end
          Sliding.finish(self, y)
        end
      end
      private_constant :Convolution

      # A convolution over `[batch, steps, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Conv1D.new(1, 2, padding: :causal, kernel_initializer: :ones)
      #   layer.call([[[1], [2], [3]]]) # => [[[1.0], [3.0], [5.0]]]
      class Conv1D < Convolution
        Declaration.write(self) do
          settings padding: %w[valid same causal]
          input_rank 3, "[batch, steps, channels]"
        end
      end

      # A convolution over `[batch, height, width, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::Conv2D.new(8, 3).call(Tf.ones([1, 5, 5, 3])).shape # => [1, 3, 3, 8]
      class Conv2D < Convolution
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # A convolution over `[batch, depth, height, width, channels]`. Strides and dilations cannot
      # both be above 1.
      #
      # @example
      #   layer = Tf::Keras::Layers::Conv3D.new(8, 3)
      #   layer.call(Tf.ones([1, 4, 5, 5, 3])).shape # => [1, 2, 3, 3, 8]
      class Conv3D < Convolution
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
