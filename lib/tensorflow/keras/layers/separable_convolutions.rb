# frozen_string_literal: true

require_relative "depthwise_convolutions"

module TensorFlow
  module Keras
    module Layers
      # What SeparableConv1D and SeparableConv2D share.
      class SeparableConvolution < ChannelwiseConvolution
        Declaration.write(self) do
          settings filters: :count, kernel_size: :counts, strides: :counts, padding: %w[valid same]
          keyword_settings dilation_rate: :counts, depth_multiplier: :count,
                           activation: :activation, use_bias: :any,
                           depthwise_initializer: :initializer, pointwise_initializer: :initializer,
                           bias_initializer: :initializer, depthwise_regularizer: :regularizer,
                           pointwise_regularizer: :regularizer, bias_regularizer: :regularizer,
                           depthwise_constraint: :constraint, pointwise_constraint: :constraint,
                           bias_constraint: :constraint
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(filters, kernel_size, strides: 1, padding: "valid", dilation_rate: 1,
                       depth_multiplier: 1, activation: nil, use_bias: true,
                       depthwise_initializer: "glorot_uniform",
                       pointwise_initializer: "glorot_uniform", bias_initializer: "zeros",
                       depthwise_regularizer: nil, pointwise_regularizer: nil,
                       bias_regularizer: nil, depthwise_constraint: nil, pointwise_constraint: nil,
                       bias_constraint: nil, **options)
          super(filters:, kernel_size:, strides:, padding:, dilation_rate:, depth_multiplier:,
                activation:, use_bias:, depthwise_initializer:, pointwise_initializer:,
                bias_initializer:, depthwise_regularizer:, pointwise_regularizer:,
                bias_regularizer:, depthwise_constraint:, pointwise_constraint:, bias_constraint:,
                **options)
        end

        # How many channels the result has.
        def filters = State.of(self)[:filters]

        # What gives the pointwise kernel its first values.
        def pointwise_initializer = State.of(self)[:pointwise_initializer]

        # The penalty on the pointwise kernel, or nil.
        def pointwise_regularizer = State.of(self)[:pointwise_regularizer]

        # The limit on the pointwise kernel, or nil.
        def pointwise_constraint = State.of(self)[:pointwise_constraint]

        # The weight of shape `[*kernel_size, channels, depth_multiplier]`, once it is built.
        attr_reader :depthwise_kernel

        # The weight that mixes the channels, once it is built. Its shape is a 1 for each spatial
        # axis, and then `channels * depth_multiplier` and `filters`.
        attr_reader :pointwise_kernel

        # Makes the two kernels and the bias.
        def build(input_shape)
          channels = input_shape.last
          shape = [*kernel_size, channels, depth_multiplier]
          @depthwise_kernel = Sliding.weight(self, "depthwise_kernel", shape, prefix: "depthwise")
          shape = [*kernel_size.map { 1 }, channels * depth_multiplier, filters]
          @pointwise_kernel = Sliding.weight(self, "pointwise_kernel", shape, prefix: "pointwise")
          @bias = Sliding.weight(self, "bias", [filters]) if use_bias
        end

        # Convolves each channel by itself, and then mixes the channels at each position.
        def call(inputs)
          unmixed = Sliding.depthwise(self, inputs, @depthwise_kernel)
          Sliding.finish(self, NN.convolution(unmixed, @pointwise_kernel))
        end
      end
      private_constant :SeparableConvolution

      # A DepthwiseConv1D and then a Conv1D of size 1, over `[batch, steps, channels]`.
      class SeparableConv1D < SeparableConvolution
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # A DepthwiseConv2D and then a Conv2D of size 1, over `[batch, height, width, channels]`. It
      # needs fewer weights than a Conv2D.
      #
      # @example
      #   layer = Tf::Keras::Layers::SeparableConv2D.new(8, 3)
      #   layer.call(Tf.ones([1, 5, 5, 3])).shape # => [1, 3, 3, 8]
      #   layer.count_params # => 59
      class SeparableConv2D < SeparableConvolution
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end
    end
  end
end
