# frozen_string_literal: true

require_relative "augmentation"

module TensorFlow
  module Keras
    module Layers
      # What RandomBrightness and RandomContrast share.
      class RandomTone < Augmentation
        Declaration.write(self) do
          two_numbers = lambda do |value, checks|
            checks.refuse(value, "two numbers") unless value in [_, _]
            value.map { |bound| checks.number(bound) }.sort
          end
          settings factor: :any, value_range: two_numbers, seed: :any
        end

        # `factor` is a number, or two.
        def initialize(factor, value_range: [0, 255], seed: nil, **options)
          super(factor:, value_range:, seed:, **options)
        end

        # The two bounds of the change.
        def factor = State.of(self)[:factor]

        # The least and the greatest value of a pixel. Changed images are clipped to them.
        def value_range = State.of(self)[:value_range]
      end
      private_constant :RandomTone

      # While training, adds a random share of `value_range` to each image. A single factor stands
      # for itself and its negative.
      #
      # @example
      #   brighter = Tf::Keras::Layers::RandomBrightness.new([0.5, 0.5], value_range: [0, 8])
      #   brighter.call([[[1], [7]]]) # => [[[5.0], [8.0]]]
      class RandomBrightness < RandomTone
        Declaration.write(self) do
          settings factor: ->(value, checks) { Factors.bounds(Factors.checked(value, checks)) }
        end

        # Gives floats.
        def call(inputs, training: true)
          Images.as_batch(inputs) do |x|
            x = Backend.floats(x)
            next x unless training

            low, high = value_range
            Tf.clip_by_value(x + (Factors.draw(self, factor, x) * (high - low)), low, high)
          end
        end
      end

      # While training, multiplies each pixel's distance from its channel's mean by a random number
      # between `1 - factor[0]` and `1 + factor[1]`. A single factor stands for `[0, factor]`.
      #
      # @example
      #   Tf::Keras::Layers::RandomContrast.new(0.5).call([[[3], [3]]]) # => [[[3.0], [3.0]]]
      class RandomContrast < RandomTone
        Declaration.write(self) do
          bounds = lambda do |value, checks|
            return [0, checks.number(value, 0..1)] unless value.is_a?(Array)

            Factors.checked(value, checks, -1..).sort
          end
          settings factor: bounds
        end

        # Gives floats.
        def call(inputs, training: true)
          Images.as_batch(inputs) do |x|
            x = Backend.floats(x)
            next x unless training

            contrast = Factors.draw(self, [1 - factor.first, 1 + factor.last], x)
            mean = Math.reduce_mean(x, axis: [1, 2], keepdims: true)
            Tf.clip_by_value(((x - mean) * contrast) + mean, *value_range)
          end
        end
      end
    end
  end
end
