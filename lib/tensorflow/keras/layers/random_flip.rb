# frozen_string_literal: true

require_relative "augmentation"

module TensorFlow
  module Keras
    module Layers
      # While training, mirrors each image with a chance of one half.
      #
      # @example
      #   layer = Tf::Keras::Layers::RandomFlip.new(:horizontal)
      #   layer.call([[[[1], [2]]]] * 99).value.uniq.sort # => [[[[1.0], [2.0]]], [[[2.0], [1.0]]]]
      class RandomFlip < Augmentation
        AXES = {"horizontal" => [2], "vertical" => [1], "horizontal_and_vertical" => [1, 2]}.freeze
        private_constant :AXES

        Declaration.write(self) { settings mode: AXES.keys, seed: :any }

        def initialize(mode: "horizontal_and_vertical", seed: nil, **options) = super

        # `"horizontal"`, `"vertical"` or `"horizontal_and_vertical"`. As in Keras, the last mirrors
        # an image both ways or not at all.
        def mode = State.of(self)[:mode]

        # Gives floats.
        def call(inputs, training: true)
          Images.as_batch(inputs) do |x|
            x = Backend.floats(x)
            next x unless training

            Tf.where(Factors.draw(self, 1, x) < 0, Tf.reverse(x, AXES.fetch(mode)), x)
          end
        end
      end
    end
  end
end
