# frozen_string_literal: true

require_relative "dropping"

module TensorFlow
  module Keras
    module Layers
      # The dropout for `selu` networks. It keeps a mean of 0 and a variance of 1.
      #
      # @example
      #   layer = Tf::Keras::Layers::AlphaDropout.new(0.1)
      #   layer.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
      class AlphaDropout < Dropping
        # What a dropped value becomes: the lower limit of `selu`.
        DROPPED = -1.7580993408473766
        private_constant :DROPPED

        Declaration.write(self) do
          settings noise_shape: :any, seed: :any
          suits_xla
        end

        def initialize(rate, noise_shape: nil, seed: nil, **options) = super

        # The shape of the mask, as for Dropout.
        def noise_shape = State.of(self)[:noise_shape]

        # Gives the input's own values unless it is training.
        def call(inputs, training: false)
          x = Backend.floats(inputs)
          return x unless training && rate.positive?

          kept = Noise.generator(self).kept(Noise.mask_shape(noise_shape, x), rate)
          mean = rate * DROPPED
          variance = (1 - rate) * (1 + (rate * (DROPPED**2)))
          (Tf.where(kept, x, DROPPED) - mean) / ::Math.sqrt(variance)
        end
      end
    end
  end
end
