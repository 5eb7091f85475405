# frozen_string_literal: true

require_relative "images"
require_relative "noise"

module TensorFlow
  module Keras
    module Layers
      # What the layers that change images at random share.
      class Augmentation < Layer
        Declaration.write(self) do
          keyword_settings seed: :any
          fixed data_format: "channels_last", bounding_box_format: nil
          trains_when_called_alone
        end

        def initialize(seed: nil, **options)
          super
          Noise.seed(self, seed)
        end

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]
      end
      private_constant :Augmentation

      # The factors of an Augmentation. Each is two bounds, or a number that stands for itself and
      # its negative.
      module Factors
        class << self
          def bounds(factor) = factor.is_a?(Array) ? factor.sort : [-factor.abs, factor.abs]

          def checked(factor, checks, range = -1..1)
            return checks.number(factor, range) unless factor.is_a?(Array)

            checks.refuse(factor, "one number or two") unless factor.size == 2
            factor.map { |bound| checks.number(bound, range) }
          end

          # A value within the factor's bounds for each image, as `[batch, 1, 1, 1]`.
          def draw(layer, factor, images)
            low, high = bounds(factor)
            shares = Noise.generator(layer).uniform([Backend.dims(images).first, 1, 1, 1])
            (shares * (high - low)) + low
          end
        end
      end
      private_constant :Factors
    end
  end
end
