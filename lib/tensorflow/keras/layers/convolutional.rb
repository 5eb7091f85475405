# frozen_string_literal: true

require_relative "sliding"

module TensorFlow
  module Keras
    module Layers
      # What all convolutions share. None suits XLA, which gains nothing on them. Each kind declares
      # its own settings, since their order is that of its config.
      class Convolutional < Layer
        Declaration.write(self) { fixed data_format: "channels_last" }

        # The window's size along each spatial axis.
        def kernel_size = State.of(self)[:kernel_size]

        # How far the window moves along each spatial axis.
        def strides = State.of(self)[:strides]

        # `"valid"` for none, or `"same"` to keep the input's size at stride 1. Conv1D also has
        # `"causal"`, with which no step sees a later one.
        def padding = State.of(self)[:padding]

        # The distance between the window's taps along each spatial axis.
        def dilation_rate = State.of(self)[:dilation_rate]

        # The function that it applies to its result: a name or a callable.
        def activation = State.of(self)[:activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on the bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The weight with one value for each channel of the result, once it is built, or nil.
        attr_reader :bias
      end
      private_constant :Convolutional
    end
  end
end
