# frozen_string_literal: true

require_relative "dropping"

module TensorFlow
  module Keras
    module Layers
      # While training, multiplies each value by normal noise around 1. That has the variance of a
      # Dropout with the same rate, which is `rate / (1 - rate)`.
      #
      # @example
      #   layer = Tf::Keras::Layers::GaussianDropout.new(0.1)
      #   layer.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
      class GaussianDropout < Dropping
        # It does not suit XLA, which makes other floats of the same random bits.
        Declaration.write(self) { settings seed: :any }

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
