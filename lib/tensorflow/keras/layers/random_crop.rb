# frozen_string_literal: true

require_relative "augmentation"

module TensorFlow
  module Keras
    module Layers
      # While training, cuts a part out of an image at a random place, which is the same for a whole
      # batch. As in Keras, it does not crop otherwise, and the place is fixed unless the image is
      # both higher and wider than the part.
      #
      # @example
      #   Tf::Keras::Layers::RandomCrop.new(2, 3).call(Tf.ones([5, 5, 1])).shape # => [2, 3, 1]
      class RandomCrop < Augmentation
        Declaration.write(self) { settings height: :count, width: :count, seed: :any }

        def initialize(height, width, seed: nil, **options)
          super(height:, width:, seed:, **options)
        end

        # The number of rows in the result.
        def height = State.of(self)[:height]

        # The number of columns in the result.
        def width = State.of(self)[:width]

        # Gives floats. The layers after it are built for the cropped size.
        def call(inputs, training: true)
          Images.as_batch(inputs) do |x|
            x = Backend.floats(x)
            training || CallContext.current.dry_run? ? RandomPart.cut(self, x) : x
          end
        end
      end

      # The maths of RandomCrop.
      module RandomPart
        class << self
          def cut(layer, images)
            size = [layer.height, layer.width]
            has_room = Images.cover?(images, size.map(&:succ))
            fixed_corner = Images.centred_corner(images, Images.inner_size(images, size))
            corner = Images.choose(has_room, random_corner(layer, images, size), fixed_corner)
            part = Images.choose(has_room, size, Images.clipped_size(images, fixed_corner, size))
            Images.resize(Images.crop(images, corner, part), size)
          end

          private

          def random_corner(layer, images, size)
            places = Backend.floats(Images.size_of(images)) - size + 1
            Tf.unstack(Tf.cast(Noise.generator(layer).uniform([2]) * places, :int32), num: 2)
          end
        end
      end
      private_constant :RandomPart
    end
  end
end
