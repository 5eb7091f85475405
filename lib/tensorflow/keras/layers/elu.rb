# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Keeps what is positive, and bends what is negative smoothly towards `-alpha`.
      #
      # @example
      #   Tf::Keras::Layers::ELU.new(0.5).call([[-99, 2]]) # => [[-0.5, 2.0]]
      class ELU < Layer
        Declaration.write(self) do
          settings alpha: :number
          suits_xla
          passes_masks
        end

        def initialize(alpha: 1.0, **options) = super

        # The factor for the results below zero.
        def alpha = State.of(self)[:alpha]

        # Gives a tensor of the input's shape.
        def call(inputs) = Activations.elu(Backend.floats(inputs), alpha:)
      end
    end
  end
end
