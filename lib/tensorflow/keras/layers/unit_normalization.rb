# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Scales each sample's features to length 1.
      #
      # @example
      #   Tf::Keras::Layers::UnitNormalization.new.call([[0, 4]]) # => [[0.0, 1.0]]
      class UnitNormalization < Layer
        # The least length that it divides by.
        SHORTEST = 1e-12
        private_constant :SHORTEST

        Declaration.write(self) do
          settings axis: :axes
          suits_xla
          passes_masks
        end

        def initialize(axis: -1, **options) = super

        # The axis or axes of the features.
        def axis = State.of(self)[:axis]

        # Gives a tensor of the input's shape. Features that are all zero stay so.
        def call(inputs) = Math.l2_normalize(Backend.floats(inputs), axis:, epsilon: SHORTEST**2)
      end
    end
  end
end
