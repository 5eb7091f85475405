# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Computes `x * scale + offset`.
      #
      # @example
      #   Tf::Keras::Layers::Rescaling.new(0.5, offset: 1).call([[2, 4]]) # => [[2.0, 3.0]]
      class Rescaling < Layer
        Declaration.write(self) do
          settings scale: :any, offset: :any
          suits_xla
          passes_masks
        end

        def initialize(scale, offset: 0.0, **options)
          super(scale:, offset:, **options)
        end

        # The factor: a number, or values that broadcast against the input.
        def scale = State.of(self)[:scale]

        # What is added afterwards.
        def offset = State.of(self)[:offset]

        # Rescales each value, as a float.
        def call(inputs) = (Backend.floats(inputs) * scale) + offset
      end
    end
  end
end
