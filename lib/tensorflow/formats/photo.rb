# frozen_string_literal: true

require_relative "photo/bmp"
require_relative "photo/gif"
require_relative "photo/header"
require_relative "photo/source"

module TensorFlow
  module Formats
    # Turns an image file into upright uint8 pixels, `[height, width, channels]`.
    #
    # Header checks the file in Ruby, and gives a plan of plain numbers. `decode` follows the plan
    # with ops alone, so that a dataset can run it on TensorFlow's threads.
    module Photo
      extend Dispatch::Support

      MAX_PIXELS = 100_000_000
      # A plan's first number is a place in this list.
      FORMATS = %i[jpeg png webp gif bmp].freeze
      # The EXIF orientations that need each step, in this order.
      TRANSPOSED = [5, 6, 7, 8].freeze
      MIRRORED = [2, 3, 6, 7].freeze
      UPSIDE_DOWN = [3, 4, 7, 8].freeze
      # The shares of red, green and blue in grey, in 65,536ths, as Pillow has them.
      GREY_WEIGHTS = [19_595, 38_470, 7471].freeze
      DAMAGED = "is damaged or cut off"

      class << self
        # `source` is a Source, and `channels:` 1, 3 or 4. Whatever is wrong with the contents
        # raises an InvalidArgumentError that names the file.
        def load(source, channels: 3, max_pixels: MAX_PIXELS)
          Dispatch::Scope.eagerly do
            bytes, plan = Header.read(source, channels, max_pixels)
            Header.blaming(source.name) { decode(tensor(bytes, :string), tensor(plan), channels) }
          end
        end

        def decode(bytes, plan, channels)
          format, orientation, *details = Tf.unstack(plan, num: Header::PLAN_SIZE)
          pixels = first_match(format) do |name|
            stored = stored_pixels(name, bytes, details, channels)
            Tf.ensure_shape(with_channels(stored, channels), [nil, nil, channels])
          end
          upright(pixels, orientation)
        end

        # The middle of the image, in the proportions of `[height, width]`.
        def crop_to_proportions(pixels, (height, width))
          rows, columns = Tf.unstack(Tf.shape(pixels, out_type: :int64), num: 3)
          kept_rows = Math.maximum(Math.minimum(rows, floor_div(columns * height, width)), 1)
          kept_columns = Math.maximum(Math.minimum(columns, floor_div(rows * width, height)), 1)
          top = floor_div(rows - kept_rows, 2)
          left = floor_div(columns - kept_columns, 2)
          box = [top, left, kept_rows, kept_columns].map { |size| cast_to(size, :int32) }
          Image.crop_to_bounding_box(pixels, *box)
        end

        private

        # Yields the name of the format, or in a trace each name for a branch of its own.
        def first_match(format, place = 0, &block)
          branch = -> { block.call(FORMATS[place]) }
          return branch.call if place == FORMATS.size - 1

          Tf.cond(format.eq(place), branch, -> { first_match(format, place + 1, &block) })
        end

        # RGB or RGBA.
        def stored_pixels(name, bytes, details, channels)
          case name
          when :jpeg then IO.decode_jpeg(bytes, channels: 3, dct_method: :integer_accurate)
          when :png then png_pixels(bytes, details.first, channels)
          when :webp then IO.decode_image(bytes, expand_animations: false)
          when :gif then Gif.decode(bytes, details)
          else Bmp.decode(bytes, details)
          end
        end

        # Below 8 bits, the alpha that TensorFlow adds by itself is nearly transparent.
        def png_pixels(bytes, alpha, channels)
          rgb = -> { IO.decode_png(bytes, channels: 3) }
          return rgb.call unless channels == 4

          Tf.cond(alpha > 0, -> { IO.decode_png(bytes, channels: 4) }, rgb)
        end

        def with_channels(pixels, channels)
          pixels = Tf.ensure_shape(pixels, [nil, nil, nil])
          return grey(with_channels(pixels, 3)) if channels == 1

          if channels == 4
            missing = 4 - dims(pixels).last
            pixels = Tf.pad(pixels, [[0, 0], [0, 0], [0, missing]], constant_values: 255)
          end
          Tf.slice(pixels, [0, 0, 0], [-1, -1, channels])
        end

        def grey(pixels)
          planes = Tf.split(pixels, 3, axis: 2)
          shares = planes.zip(GREY_WEIGHTS).map { |plane, weight| cast_to(plane, :int32) * weight }
          cast_to(floor_div(Math.add_n(shares) + (2**15), 2**16), :uint8)
        end

        def upright(pixels, orientation)
          steps = {transpose: TRANSPOSED, flip_left_right: MIRRORED, flip_up_down: UPSIDE_DOWN}
          steps.reduce(pixels) do |image, (step, orientations)|
            needed = Math.reduce_any(orientation.eq(orientations))
            Tf.cond(needed, -> { Image.public_send(step, image) }, -> { image })
          end
        end
      end
    end
  end
end
