# frozen_string_literal: true

require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # What the kinds of dropout share. Each declares `seed` itself, at its place in Keras's order.
      class Dropping < Layer
        Declaration.write(self) do
          settings rate: 0...1
          passes_masks
        end

        def initialize(rate, seed: nil, **options)
          super(rate:, seed:, **options)
          Noise.seed(self, seed)
        end

        # The share of the input to drop.
        def rate = State.of(self)[:rate]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]
      end
      private_constant :Dropping
    end
  end
end
