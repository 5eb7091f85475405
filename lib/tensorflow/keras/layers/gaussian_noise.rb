# frozen_string_literal: true

require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # While training, adds normal noise to each value.
      #
      # @example
      #   layer = Tf::Keras::Layers::GaussianNoise.new(0.1)
      #   layer.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
      class GaussianNoise < Layer
        # It does not suit XLA, which makes other floats of the same random bits.
        Declaration.write(self) do
          settings stddev: (0..), seed: :any
          passes_masks
        end

        def initialize(stddev, seed: nil, **options)
          super(stddev:, seed:, **options)
          Noise.seed(self, seed)
        end

        # The standard deviation of the noise.
        def stddev = State.of(self)[:stddev]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # Gives the input's own values unless it is training.
        def call(inputs, training: false)
          x = Backend.floats(inputs)
          return x unless training && stddev.positive?

          x + (Noise.generator(self).normal(Backend.shape_of(x)) * stddev)
        end
      end
    end
  end
end
