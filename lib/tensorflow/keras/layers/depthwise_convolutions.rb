# frozen_string_literal: true

require_relative "convolutional"

module TensorFlow
  module Keras
    module Layers
      # What the layers that start by convolving each channel by itself share.
      class ChannelwiseConvolution < Convolutional
        Declaration.write(self) { fixed groups: 1 }

        # How many channels each channel becomes.
        def depth_multiplier = State.of(self)[:depth_multiplier]

        # What gives the depthwise kernel its first values.
        def depthwise_initializer = State.of(self)[:depthwise_initializer]

        # The penalty on the depthwise kernel, or nil.
        def depthwise_regularizer = State.of(self)[:depthwise_regularizer]

        # The limit on the depthwise kernel, or nil.
        def depthwise_constraint = State.of(self)[:depthwise_constraint]
      end
      private_constant :ChannelwiseConvolution

      # What DepthwiseConv1D and DepthwiseConv2D share.
      class DepthwiseConvolution < ChannelwiseConvolution
        Declaration.write(self) do
          settings kernel_size: :sizes, strides: :sizes, padding: %w[valid same],
                   depth_multiplier: :count
          keyword_settings dilation_rate: :sizes, activation: :activation, use_bias: :any,
                           depthwise_initializer: :initializer, bias_initializer: :initializer,
                           depthwise_regularizer: :regularizer, bias_regularizer: :regularizer,
                           depthwise_constraint: :constraint, bias_constraint: :constraint
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(kernel_size, strides: 1, padding: "valid", depth_multiplier: 1,
                       dilation_rate: 1, activation: nil, use_bias: true,
                       depthwise_initializer: "glorot_uniform", bias_initializer: "zeros",
                       depthwise_regularizer: nil, bias_regularizer: nil, depthwise_constraint: nil,
                       bias_constraint: nil, **options)
          super(kernel_size:, strides:, padding:, depth_multiplier:, dilation_rate:, activation:,
                use_bias:, depthwise_initializer:, bias_initializer:, depthwise_regularizer:,
                bias_regularizer:, depthwise_constraint:, bias_constraint:, **options)
        end

        # The weight of shape `[*kernel_size, channels, depth_multiplier]`, once it is built.
        attr_reader :kernel

        # Makes the kernel and the bias.
        def build(input_shape)
          channels = input_shape.last
          shape = [*kernel_size, channels, depth_multiplier]
          @kernel = Sliding.weight(self, "kernel", shape, prefix: "depthwise")
          @bias = Sliding.weight(self, "bias", [channels * depth_multiplier]) if use_bias
        end

        # Slides each channel's filters over it.
        def call(inputs) = Sliding.finish(self, Sliding.depthwise(self, inputs, @kernel))
      end
      private_constant :DepthwiseConvolution

      # Convolves each channel of `[batch, steps, channels]` by itself.
      #
      # @example
      #   layer = Tf::Keras::Layers::DepthwiseConv1D.new(2, depthwise_initializer: :ones)
      #   layer.call([[[1, 10], [2, 20]]]) # => [[[3.0, 30.0]]]
      class DepthwiseConv1D < DepthwiseConvolution
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # Convolves each channel of `[batch, height, width, channels]` by itself.
      #
      # @example
      #   layer = Tf::Keras::Layers::DepthwiseConv2D.new(3, depth_multiplier: 2)
      #   layer.call(Tf.ones([1, 5, 5, 3])).shape # => [1, 3, 3, 6]
      class DepthwiseConv2D < DepthwiseConvolution
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end
    end
  end
end
