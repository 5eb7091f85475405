# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Convolves each channel of `[batch, height, width, channels]` by itself.
      #
      # @example
      #   layer = Tf::Keras::Layers::DepthwiseConv2D.new(3, depth_multiplier: 2)
      #   layer.call(Tf.ones([1, 5, 5, 3])).shape # => [1, 3, 3, 6]
      class DepthwiseConv2D < Layer
        # It does not suit XLA, which gains nothing on convolutions.
        Declaration.write(self) do
          settings kernel_size: :sizes, strides: :sizes, padding: %w[valid same],
                   depth_multiplier: :count
          keyword_settings dilation_rate: :sizes, activation: :activation, use_bias: :any,
                           depthwise_initializer: :initializer, bias_initializer: :initializer,
                           depthwise_regularizer: :regularizer, bias_regularizer: :regularizer
          fixed data_format: "channels_last", depthwise_constraint: nil, bias_constraint: nil
          input_rank 4, "[batch, height, width, channels]"
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(kernel_size, strides: 1, padding: "valid", depth_multiplier: 1,
                       dilation_rate: 1, activation: nil, use_bias: true,
                       depthwise_initializer: "glorot_uniform", bias_initializer: "zeros",
                       depthwise_regularizer: nil, bias_regularizer: nil, **options)
          super(kernel_size:, strides:, padding:, depth_multiplier:, dilation_rate:, activation:,
                use_bias:, depthwise_initializer:, bias_initializer:, depthwise_regularizer:,
                bias_regularizer:, **options)
        end

        # The window's size along each spatial axis.
        def kernel_size = State.of(self)[:kernel_size]

        # How far the window moves along each spatial axis.
        def strides = State.of(self)[:strides]

        # `"valid"` for none, or `"same"` to keep the input's size at stride 1.
        def padding = State.of(self)[:padding]

        # How many channels each channel becomes.
        def depth_multiplier = State.of(self)[:depth_multiplier]

        # The distance between the window's taps along each spatial axis.
        def dilation_rate = State.of(self)[:dilation_rate]

        # The function that it applies to its result: a name or a callable.
        def activation = State.of(self)[:activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the kernel its first values.
        def depthwise_initializer = State.of(self)[:depthwise_initializer]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the kernel, or nil.
        def depthwise_regularizer = State.of(self)[:depthwise_regularizer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The weight of shape `[*kernel_size, channels, depth_multiplier]`, once it is built.
        attr_reader :kernel

        # The weight of shape `[channels * depth_multiplier]`, once it is built, or nil.
        attr_reader :bias

        # Makes the kernel and the bias.
        def build(input_shape)
          channels = input_shape.last
          @kernel = add_weight(name: "kernel", shape: [*kernel_size, channels, depth_multiplier],
                               initializer: depthwise_initializer,
                               regularizer: depthwise_regularizer)
          return unless use_bias

          @bias = add_weight(name: "bias", shape: [channels * depth_multiplier],
                             initializer: bias_initializer, regularizer: bias_regularizer)
        end

        # Slides each channel's filters over it.
        def call(inputs)
          x = Backend.floats(inputs)
          y = NN.depthwise_conv2d(x, @kernel, strides, padding, dilations: dilation_rate)
          y = NN.bias_add(y, @bias) if use_bias
          Backend.activate(y, activation)
        end
      end
    end
  end
end
