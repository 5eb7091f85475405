# frozen_string_literal: true

require_relative "dropping"

module TensorFlow
  module Keras
    module Layers
      # While training, zeroes each value with probability `rate` and scales up the rest.
      #
      # @example
      #   layer = Tf::Keras::Layers::Dropout.new(0.5)
      #   layer.call([[1.0, 2.0]]) # => [[1.0, 2.0]]
      #   layer.call(Tf.fill([1, 99], 1.0), training: true).value.flatten.uniq.sort # => [0.0, 2.0]
      class Dropout < Dropping
        Declaration.write(self) do
          settings noise_shape: :any, seed: :any
          suits_xla
        end

        def initialize(rate, noise_shape: nil, seed: nil, **options) = super

        # The shape of the mask, or nil for that of the input. Along an axis of size 1, values are
        # kept or dropped together, and nil in it stands for the input's size.
        def noise_shape = State.of(self)[:noise_shape]

        # Gives the input itself unless it is training.
        def call(inputs, training: false)
          return inputs unless training && rate.positive?

          shape = Noise.mask_shape(noise_shape, inputs)
          Noise.generator(self).dropout(Backend.floats(inputs), rate, shape)
        end
      end
    end
  end
end
