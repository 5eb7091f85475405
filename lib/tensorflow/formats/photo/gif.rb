# frozen_string_literal: true

module TensorFlow
  module Formats
    module Photo
      # The first frame of a GIF. TensorFlow would unpack every frame, whatever their number and
      # size, so it gets a file that has only the first.
      module Gif
        extend Dispatch::Support

        EXTENSION = 0x21
        FRAME = 0x2C
        # The start of the extension whose lowest bit says that a colour is transparent.
        FRAME_CONTROL = "\x21\xF9\x04".b.freeze
        # The start of a frame at 0, 0. TensorFlow would crop one that lies anywhere else.
        CORNER = "\x2C\0\0\0\0"
        TRAILER = ";"
        SCREEN_BYTES = 13
        FRAME_HEADER_BYTES = 10

        class << self
          # The width and the height, where the frame's bytes start and stop, its margins, and
          # where the file's header ends.
          def layout(bytes, name, channels)
            return if bytes.bytesize < SCREEN_BYTES

            width, height, flags = bytes.unpack("@6vvC")
            start = header_end = SCREEN_BYTES + palette_bytes(flags)
            while bytes.getbyte(start) == EXTENSION
              refuse_transparency(bytes.byteslice(start, 4), name) if channels == 4
              start = after_blocks(bytes, start + 2)
            end
            frame_layout(bytes, start, width, height)&.push(header_end)
          end

          def decode(bytes, (start, stop, top, bottom, left, right, header_end))
            header = Strings.substr(bytes, 0, header_end)
            frame = Strings.substr(bytes, start + CORNER.size, stop - start - CORNER.size)
            file = Strings.join([header, CORNER, frame, TRAILER])
            Tf.pad(IO.decode_gif(file)[0], [[top, bottom], [left, right], [0, 0]])
          end

          private

          def frame_layout(bytes, start, width, height)
            return if bytes.getbyte(start) != FRAME || bytes.bytesize < start + FRAME_HEADER_BYTES

            left, top, columns, rows, flags = bytes.unpack("vvvvC", offset: start + 1)
            # One byte of the code size comes before the blocks.
            stop = after_blocks(bytes, start + FRAME_HEADER_BYTES + palette_bytes(flags) + 1)
            return if stop > bytes.bytesize

            width = [width, left + columns].max
            height = [height, top + rows].max
            [width, height, start, stop, top, height - top - rows, left, width - left - columns]
          end

          def palette_bytes(flags) = flags.anybits?(0x80) ? 3 * (2 << (flags & 7)) : 0

          # Each block starts with its length, and an empty one is the last.
          def after_blocks(bytes, place)
            place += bytes.getbyte(place) + 1 while bytes.getbyte(place)&.positive?
            place + 1
          end

          def refuse_transparency(extension, name)
            return unless extension.start_with?(FRAME_CONTROL) && extension.getbyte(3)&.odd?

            invalid!("#{name} is a GIF with transparency, which cannot be read as RGBA; " \
                     "convert it to PNG")
          end
        end
      end
    end
  end
end
