# frozen_string_literal: true

require_relative "noise"
require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # What the built-in recurrent layers and their cells share: two kernels, a bias, and dropout.
      module RecurrentWeights
        # The function for the values that enter the state: a name or a callable.
        def activation = State.of(self)[:activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the recurrent kernel its first values.
        def recurrent_initializer = State.of(self)[:recurrent_initializer]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on the recurrent kernel, or nil.
        def recurrent_regularizer = State.of(self)[:recurrent_regularizer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on the kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The limit on the recurrent kernel, or nil.
        def recurrent_constraint = State.of(self)[:recurrent_constraint]

        # The limit on the bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The share of the features that training drops, the same ones at every step.
        def dropout = State.of(self)[:dropout]

        # The share of the state that training drops, the same at every step.
        def recurrent_dropout = State.of(self)[:recurrent_dropout]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # The weight for the inputs, with the gates side by side, once it is built.
        attr_reader :kernel

        # The weight for the previous output, once it is built.
        attr_reader :recurrent_kernel

        # The gates' bias, once it is built, or nil.
        attr_reader :bias

        # Makes the two kernels and the bias.
        def build(input_shape)
          @kernel, @recurrent_kernel, @bias = RecurrentCell.of(self).make_weights(input_shape.last)
          super
          Noise.seed(self, seed) if (dropout + recurrent_dropout).positive?
        end
      end
      private_constant :RecurrentWeights
    end
  end
end
