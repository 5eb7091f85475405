# frozen_string_literal: true

require_relative "axes"

module TensorFlow
  module Keras
    module Layers
      # What BatchNormalization and LayerNormalization share: a learned scale and offset.
      class LearnedNormalization < Layer
        Declaration.write(self) do
          settings axis: :any
          keyword_settings epsilon: :any, center: :any, scale: :any, beta_initializer: :initializer,
                           gamma_initializer: :initializer, beta_regularizer: :regularizer,
                           gamma_regularizer: :regularizer, beta_constraint: :constraint,
                           gamma_constraint: :constraint
          suits_xla
          passes_masks
        end

        def initialize(axis: -1, epsilon: 0.001, center: true, scale: true,
                       beta_initializer: "zeros", gamma_initializer: "ones", beta_regularizer: nil,
                       gamma_regularizer: nil, beta_constraint: nil, gamma_constraint: nil,
                       **options)
          super
        end

        # The axis or axes of the features, along which it has its weights.
        def axis = State.of(self)[:axis]

        # What is added to the variance, so that the divisor is above zero.
        def epsilon = State.of(self)[:epsilon]

        # Whether it adds `beta`.
        def center = State.of(self)[:center]

        # Whether it multiplies by `gamma`.
        def scale = State.of(self)[:scale]

        # What gives `beta` its first values.
        def beta_initializer = State.of(self)[:beta_initializer]

        # What gives `gamma` its first values.
        def gamma_initializer = State.of(self)[:gamma_initializer]

        # The penalty on `beta`, or nil.
        def beta_regularizer = State.of(self)[:beta_regularizer]

        # The penalty on `gamma`, or nil.
        def gamma_regularizer = State.of(self)[:gamma_regularizer]

        # The limit on `beta`, or nil.
        def beta_constraint = State.of(self)[:beta_constraint]

        # The limit on `gamma`, or nil.
        def gamma_constraint = State.of(self)[:gamma_constraint]

        # The learned factor, once it is built, or nil.
        attr_reader :gamma

        # The learned offset, once it is built, or nil.
        attr_reader :beta

        # Makes `gamma` and `beta`.
        def build(input_shape)
          shape = Axes.new(axis, input_shape.size).weight_shape(input_shape)
          if scale
            @gamma = add_weight(name: "gamma", shape:, initializer: gamma_initializer,
                                regularizer: gamma_regularizer,
                                constraint: State.of(self)[:gamma_constraint])
          end
          return unless center

          @beta = add_weight(name: "beta", shape:, initializer: beta_initializer,
                             regularizer: beta_regularizer,
                             constraint: State.of(self)[:beta_constraint])
        end
      end
      private_constant :LearnedNormalization
    end
  end
end
