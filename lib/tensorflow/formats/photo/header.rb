# frozen_string_literal: true

module TensorFlow
  module Formats
    module Photo
      # Checks an image file without decoding it, and plans how to decode it.
      module Header
        extend Dispatch::Support

        # The format, the orientation, and the details that the format's decoder needs.
        PLAN_SIZE = 9
        # The place of this field in a PNG.
        PNG_COLOR_TYPE = 25
        # How each kind of file starts. Those that are not in FORMATS are only named in errors.
        SIGNATURES = {
          jpeg: /\A\xFF\xD8\xFF/n, png: /\A\x89PNG\r\n\x1A\n.{4}IHDR/mn, webp: /\ARIFF.{4}WEBP/mn,
          gif: /\AGIF8[79]a/n, bmp: /\ABM.{12}.\0\0\0/mn, avif: /\A.{4}ftypavi[fs]/mn,
          heic: /\A.{4}ftyp(he[iv][cxms]|m[is]f1)/mn, tiff: /\A(II\*\0|MM\0\*)/n, pdf: /\A%PDF/n
        }.freeze

        class << self
          # The bytes of a Source, and the plan for them.
          def read(source, channels, max_pixels)
            name = source.name
            format = nil
            bytes = source.read { |start| format = format_of(start, name) }
            width, height, *details = layout(format, bytes, name, channels)
            invalid!("#{name} #{DAMAGED}") unless width&.positive? && height.positive?
            if width * height > max_pixels
              invalid!("#{name} has #{width}x#{height} pixels, above max_pixels: #{max_pixels}")
            end

            plan = [FORMATS.index(format), orientation(format, bytes), *details]
            [bytes, plan.fill(0, plan.size...PLAN_SIZE)]
          end

          # TensorFlow's decoders do not say which file they refuse.
          def blaming(name)
            yield
          rescue InvalidArgumentError
            invalid!("#{name} #{DAMAGED}")
          end

          private

          def format_of(start, name)
            invalid!("#{name} is empty") if start.empty?
            format, = SIGNATURES.find { |_, signature| signature.match?(start) }
            return format if FORMATS.include?(format)

            invalid!("#{name} is not a JPEG, PNG, WebP, GIF or BMP file") unless format
            invalid!("#{name} is in the #{format.upcase} format; convert it to JPEG or PNG")
          end

          # The width, the height and any details, or nil if the header is damaged.
          def layout(format, bytes, name, channels)
            case format
            when :jpeg then jpeg_size(bytes, name)
            when :png then Native.image_size(bytes)&.push(png_alpha?(bytes) ? 1 : 0)
            when :gif then Gif.layout(bytes, name, channels)
            when :bmp then Bmp.layout(bytes, name)
            else Native.image_size(bytes)
            end
          end

          # Some programs start a WebP's EXIF chunk with a JPEG's label, which viewers accept.
          def orientation(format, bytes)
            exif = webp_exif(bytes) if format == :webp
            Native.image_orientation(exif&.delete_prefix("Exif\0\0") || bytes)
          end

          def webp_exif(bytes)
            place = 12
            while place + 8 <= bytes.bytesize
              type, size = bytes.unpack("a4V", offset: place)
              return bytes.byteslice(place + 8, size) if type == "EXIF"

              place += 8 + size + (size % 2)
            end
          end

          # Whether it has an alpha channel, or a chunk of transparent colours.
          def png_alpha?(bytes)
            place = 8
            while place + 8 <= bytes.bytesize
              size, type = bytes.unpack("Na4", offset: place)
              return true if type == "tRNS"
              return bytes.getbyte(PNG_COLOR_TYPE)&.anybits?(4) if type == "IDAT"

              place += 12 + size
            end
            false
          end

          # The decoder is asked itself, since it skips stray bytes that other readers stop at.
          def jpeg_size(bytes, name)
            blaming(name) { IO.extract_jpeg_shape(bytes) }.value.first(2).reverse
          end
        end
      end
    end
  end
end
