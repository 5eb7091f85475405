# frozen_string_literal: true

module TensorFlow
  module Formats
    module Photo
      # TensorFlow reads a BMP's rows as they are. It would take palette numbers for shades of grey,
      # and an unused fourth byte for transparency.
      module Bmp
        extend Dispatch::Support

        FILE_HEADER_BYTES = 14
        INFO_BYTES = 40
        UNCOMPRESSED = 0
        MASKED = 3
        RGB_MASKS = [0xFF0000, 0xFF00, 0xFF].freeze
        ALPHA_MASK = 0xFF000000

        class << self
          # The width and the height, where the rows stop, the channels that count, and where the
          # palette starts and its number of colours.
          def layout(bytes, name)
            return if bytes.bytesize < FILE_HEADER_BYTES + INFO_BYTES

            start, info, width, height, bits, compression = bytes.unpack("@10 V V l< l< @28 v V")
            check_kind(bytes, name, info, bits, compression)
            # Each row is padded to whole words. A negative height says that the top row is first.
            stop = start + ((((width * bits) + 31) / 32) * 4 * height.abs)
            return if stop > bytes.bytesize

            alpha = compression == MASKED && info > 52 && masks(bytes).last == ALPHA_MASK
            [width, height.abs, stop, alpha ? 4 : 3, *palette(bytes, info, bits)]
          end

          def decode(bytes, (stop, channels, palette_start, colors))
            stored = IO.decode_bmp(Strings.substr(bytes, 0, stop), channels: 4)
            from_palette = lambda do
              entries = IO.decode_raw(Strings.substr(bytes, palette_start, colors * 4), :uint8)
              rgb = Tf.gather(Tf.reshape(entries, [-1, 4]), [2, 1, 0], axis: 1)
              Tf.gather(rgb, cast_to(stored[0.., 0.., 0], :int32))
            end
            direct = -> { Tf.slice(stored, [0, 0, 0], [-1, -1, channels]) }
            Tf.cond(colors > 0, from_palette, direct)
          end

          private

          def check_kind(bytes, name, info, bits, compression)
            plain = compression == UNCOMPRESSED && [8, 24, 32].include?(bits)
            masked = compression == MASKED && bits == 32 && masks(bytes).first(3) == RGB_MASKS
            return if info >= INFO_BYTES && (plain || masked)

            invalid!("#{name} is not an uncompressed Windows BMP of 8, 24 or 32 bits in the " \
                     "usual order; convert it to PNG")
          end

          def masks(bytes) = bytes.unpack("@54 V4")

          # A count of 0 in the file stands for all 256.
          def palette(bytes, info, bits)
            return [0, 0] unless bits == 8

            colors = bytes.unpack1("@46 V")
            [[FILE_HEADER_BYTES + info, bytes.bytesize].min, colors.between?(1, 256) ? colors : 256]
          end
        end
      end
    end
  end
end
