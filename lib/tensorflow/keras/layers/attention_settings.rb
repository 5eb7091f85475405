# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The settings that both layers with several heads of attention have.
      module AttentionSettings
        # The share of the attention scores that training drops.
        def dropout = State.of(self)[:dropout]

        # Whether each projection adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the kernels their first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the biases their first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on each kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on each bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on each kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The limit on each bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]
      end
      private_constant :AttentionSettings
    end
  end
end
