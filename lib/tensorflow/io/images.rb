# frozen_string_literal: true

module TensorFlow
  # Image files.
  module IO
    class << self
      # The pixels in the bytes of a BMP, GIF, JPEG, PNG or WebP file, as
      # `[height, width, channels]`.
      #
      # - `channels:` is 1 for grey, 3 for RGB or 4 for RGBA, as far as the format allows. The
      #   default keeps the file's own.
      # - `dtype:` rescales as `Image.convert_image_dtype` does, so floats run from 0 to 1. A WebP
      #   raises with any but `:uint8`.
      # - A GIF or a WebP has a leading axis of frames. `expand_animations: false` gives the first
      #   frame alone, so that every format has rank 3.
      #
      # @example
      #   png = Tf::IO.encode_png(Tf.constant([[[0], [255]]], dtype: :uint8))
      #   Tf::IO.decode_image(png) # => [[[0], [255]]]
      #   Tf::IO.decode_image(png, channels: 3, dtype: :float)[0, 1] # => [1.0, 1.0, 1.0]
      def decode_image(contents, channels: nil, dtype: :uint8, expand_animations: true)
        dtype = Native.dtype(dtype)
        # The op has only these three, and uint16 loses nothing on the way to any other.
        op_dtype = %i[uint8 uint16 float].include?(dtype) ? dtype : :uint16
        image = op(:DecodeImage, contents, channels:, dtype: op_dtype, expand_animations:)
        Image.convert_image_dtype(image, dtype)
      end

      # The pixels of a BMP, as uint8 `[height, width, channels]`. `channels:` is 3 for RGB, 4 for
      # RGBA, or 0 for the file's own.
      def decode_bmp(contents, channels: 0) = op(:DecodeBmp, contents, channels:)

      # The RGB pixels of a GIF, as uint8 `[frames, height, width, 3]`, even if it has one frame.
      def decode_gif(contents) = op(:DecodeGif, contents)

      # The pixels of a PNG, as `[height, width, channels]` in `:uint8` or `:uint16`. `channels:` is
      # 1 for grey, 3 for RGB, 4 for RGBA, or 0 for the file's own.
      #
      # @example
      #   png = Tf::IO.encode_png(Tf.constant([[[7]]], dtype: :uint8))
      #   Tf::IO.decode_png(png, channels: 4) # => [[[7, 7, 7, 255]]]
      def decode_png(contents, channels: 0, dtype: :uint8)
        op(:DecodePng, contents, channels:, dtype:)
      end

      # The pixels of a WebP, as uint8 `[frames, height, width, channels]`, even if it has one
      # frame. `channels:` is 0, or else the file's own number, 3 or 4.
      def decode_webp(contents, channels: 0, dtype: :uint8)
        op(:DecodeWebP, contents, channels:, dtype:)
      end

      # The pixels of a JPEG, as uint8 `[height, width, channels]`. It does not turn the image by
      # its EXIF orientation.
      #
      # - `channels:` is 1 for grey, 3 for RGB, or 0 for the file's own.
      # - `ratio:` is 1, 2, 4 or 8, and shrinks the image by that factor while decoding.
      # - `fancy_upscaling: false` enlarges the colour planes faster and more coarsely.
      # - `try_recover_truncated:` accepts a file that is cut off, if it has at least the
      #   `acceptable_fraction:` of its rows.
      # - `dct_method:` is `:integer_fast` or `:integer_accurate`.
      #
      # @example
      #   jpeg = Tf::IO.encode_jpeg(Tf.zeros([16, 32, 3], dtype: :uint8))
      #   Tf::IO.decode_jpeg(jpeg, channels: 1, ratio: 2).shape # => [8, 16, 1]
      def decode_jpeg(contents, channels: 0, ratio: 1, fancy_upscaling: true,
                      try_recover_truncated: false, acceptable_fraction: 1, dct_method: "")
        op(:DecodeJpeg, contents,
           channels:, ratio:, fancy_upscaling:, try_recover_truncated:, acceptable_fraction:,
           dct_method: dct_method.to_s.upcase)
      end

      # Like `decode_jpeg`, but decodes only `crop_window`, which is `[top, left, height, width]` in
      # pixels.
      #
      # @example
      #   jpeg = Tf::IO.encode_jpeg(Tf.zeros([16, 32, 3], dtype: :uint8))
      #   Tf::IO.decode_and_crop_jpeg(jpeg, [2, 20, 5, 10]).shape # => [5, 10, 3]
      def decode_and_crop_jpeg(contents, crop_window, channels: 0, ratio: 1, fancy_upscaling: true,
                               try_recover_truncated: false, acceptable_fraction: 1, dct_method: "")
        op(:DecodeAndCropJpeg, contents, crop_window,
           channels:, ratio:, fancy_upscaling:, try_recover_truncated:, acceptable_fraction:,
           dct_method: dct_method.to_s.upcase)
      end

      # The bytes of a PNG file, from a uint8 or uint16 image with 1 to 4 channels. A batch gives a
      # string for each image. `compression:` is zlib's level from 0 to 9, or -1 for its default.
      #
      # @example
      #   png = Tf::IO.encode_png(Tf.zeros([4, 4, 3], dtype: :uint8))
      #   png.value.byteslice(1, 3) # => "PNG"
      def encode_png(image, compression: -1) = op(:EncodePng, image, compression:)

      # The bytes of a JPEG file, from one uint8 image with 1 or 3 channels.
      #
      # - `format:` is `:grayscale` or `:rgb`. By default the channels decide.
      # - `quality:` is from 0 to 100.
      # - `progressive:` makes a file that loads from coarse to fine.
      # - `optimize_size:` takes longer to make a smaller file of the same quality.
      # - `chroma_downsampling: false` keeps the colour at full resolution.
      # - `x_density:` and `y_density:` are pixels for each `density_unit:`, `:in` or `:cm`.
      # - `xmp_metadata:` goes into the file's header.
      #
      # @example
      #   jpeg = Tf::IO.encode_jpeg(Tf.zeros([4, 4, 3], dtype: :uint8), quality: 80)
      #   Tf::IO.is_jpeg(jpeg) # => true
      def encode_jpeg(image, format: "", quality: 95, progressive: false, optimize_size: false,
                      chroma_downsampling: true, density_unit: "in", x_density: 300, y_density: 300,
                      xmp_metadata: "")
        op(:EncodeJpeg, image,
           format:, quality:, progressive:, optimize_size:, chroma_downsampling:,
           density_unit:, x_density:, y_density:, xmp_metadata:)
      end

      # A JPEG's `[height, width, channels]`, read from its header without decoding the pixels.
      #
      # @example
      #   jpeg = Tf::IO.encode_jpeg(Tf.zeros([16, 32, 3], dtype: :uint8))
      #   Tf::IO.extract_jpeg_shape(jpeg) # => [16, 32, 3]
      def extract_jpeg_shape(contents, output_type: :int32)
        op(:ExtractJpegShape, contents, output_type:)
      end

      # Whether each string starts as a JPEG file does, as a bool tensor. It reads only three bytes,
      # so the file may still be damaged.
      #
      # @example
      #   Tf::IO.is_jpeg("GIF89a") # => false
      def is_jpeg(contents) = Strings.substr(contents, 0, 3).eq("\xFF\xD8\xFF".b)
    end
  end
end
