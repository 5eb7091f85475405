# frozen_string_literal: true

require_relative "../formats/photo"
require_relative "photos/axis"
require_relative "photos/labelled_folder"
require_relative "photos/processor"
require_relative "photos/resize"

module TensorFlow
  module Pretrained
    # Reads the photos that an ImageModel is given.
    module Photos
      extend Dispatch::Support

      # JPEG's own limit. Between its two passes a resize keeps a whole side.
      MAX_SIDE = 65_535
      PIXELS = "pixels must be [height, width] or [height, width, channels] of 1, 3 or 4 channels"

      class << self
        # An Array holds several photos, and so does a tensor of rank 4.
        def several?(given) = given.is_a?(Array) || (given.is_a?(Tensor) && given.num_dims == 4)

        def list(given)
          return [given] unless several?(given)

          given.is_a?(Array) ? given : Tf.unstack(given)
        end

        # uint8 `[height, width, 3]`.
        def pixels(photo)
          pixels = photo.is_a?(Tensor) ? rgb(photo) : Formats::Photo.load(source(photo))
          return pixels if pixels.shape.first(2).all?(1..MAX_SIDE)

          invalid!("each side of a photo must have 1 to #{MAX_SIDE} pixels, got " \
                   "#{pixels.shape.first(2)}")
        end

        private

        def source(photo)
          unless photo.is_a?(String) || photo.respond_to?(:to_path) || photo.respond_to?(:read)
            invalid!("a photo is a path, an IO or a tensor of pixels, got #{brief(photo)}")
          end
          if Formats::Photo::Source.contents?(photo)
            invalid!("a String is a path; give a file's contents as StringIO.new(contents)")
          end
          Formats::Photo::Source.path_or_io(photo)
        end

        def rgb(pixels)
          pixels = Tf.expand_dims(pixels, -1) if pixels.num_dims == 2
          invalid!("#{PIXELS}, got #{pixels.shape}") unless pixels.shape in [_, _, 1 | 3 | 4]

          pixels = bytes(pixels)
          return Tf.tile(pixels, [1, 1, 3]) if pixels.shape.last == 1

          Tf.slice(pixels, [0, 0, 0], [-1, -1, 3])
        end

        # Fractions may run to 1 or to 255, and a wrong guess would give a wrong answer.
        def bytes(pixels)
          return pixels if pixels.dtype == :uint8

          if pixels.dtype.match?(/int|float|double|half/)
            bytes = Tf.saturate_cast(pixels, :uint8)
            return bytes if Math.reduce_all(Tf.cast(bytes, pixels.dtype).eq(pixels)).value
          end
          invalid!("pixels must be whole numbers from 0 to 255, and these #{pixels.dtype} ones " \
                   "are not; bring them to that range and cast them to :uint8")
        end
      end
    end
    private_constant :Photos
  end
end
