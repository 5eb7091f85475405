# frozen_string_literal: true

require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # While training, multiplies each value by normal noise around 1.
      #
      # @example
      #   layer = Tf::Keras::Layers::GaussianDropout.new(0.1)
      #   layer.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
      class GaussianDropout < Layer
        # It does not suit XLA, which makes other floats of the same random bits.
        Declaration.write(self) do
          settings rate: 0...1, seed: :any
          passes_masks
        end

        def initialize(rate, seed: nil, **options)
          super(rate:, seed:, **options)
          Noise.seed(self, seed)
        end

        # The noise has the variance of a Dropout with this rate, which is `rate / (1 - rate)`.
        def rate = State.of(self)[:rate]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # Gives the input's own values unless it is training.
        def call(inputs, training: false)
          x = Backend.floats(inputs)
          return x unless training && rate.positive?

          stddev = ::Math.sqrt(rate / (1.0 - rate))
          x * ((Noise.generator(self).normal(Backend.shape_of(x)) * stddev) + 1)
        end
      end
    end
  end
end
