# frozen_string_literal: true

module TensorFlow
  # Image files.
  module IO
    class << self
      def decode_bmp(contents, channels: 0) = op(:DecodeBmp, contents, channels:)
      def decode_gif(contents) = op(:DecodeGif, contents)
      def decode_png(contents, channels: 0, dtype: :uint8) = op(:DecodePng, contents, channels:, dtype:)
      def decode_webp(contents, channels: 0, dtype: :uint8) = op(:DecodeWebP, contents, channels:, dtype:)

      def decode_jpeg(contents, channels: 0, ratio: 1, fancy_upscaling: true, try_recover_truncated: false,
                      acceptable_fraction: 1, dct_method: "")
        op(:DecodeJpeg, contents,
           channels:, ratio:, fancy_upscaling:, try_recover_truncated:, acceptable_fraction:,
           dct_method: dct_method.to_s.upcase)
      end

      def decode_and_crop_jpeg(contents, crop_window, channels: 0, ratio: 1, fancy_upscaling: true,
                               try_recover_truncated: false, acceptable_fraction: 1, dct_method: "")
        op(:DecodeAndCropJpeg, contents, crop_window,
           channels:, ratio:, fancy_upscaling:, try_recover_truncated:, acceptable_fraction:,
           dct_method: dct_method.to_s.upcase)
      end

      # Any of the formats above. A GIF has a leading axis of frames unless `expand_animations:` is false.
      def decode_image(contents, channels: nil, dtype: :uint8, expand_animations: true)
        dtype = Native.dtype(dtype)
        decoded = %i[uint8 uint16 float].include?(dtype) ? dtype : :uint16
        Image.convert_image_dtype(op(:DecodeImage, contents, channels:, dtype: decoded, expand_animations:), dtype)
      end

      def encode_png(image, compression: -1) = op(:EncodePng, image, compression:)

      def encode_jpeg(image, format: "", quality: 95, progressive: false, optimize_size: false,
                      chroma_downsampling: true, density_unit: "in", x_density: 300, y_density: 300, xmp_metadata: "")
        op(:EncodeJpeg, image, format:, quality:, progressive:, optimize_size:, chroma_downsampling:, density_unit:,
                               x_density:, y_density:, xmp_metadata:)
      end

      def extract_jpeg_shape(contents, output_type: :int32) = op(:ExtractJpegShape, contents, output_type:)

      def is_jpeg(contents) = Strings.substr(contents, 0, 3).eq("\xFF\xD8\xFF".b)
    end
  end
end
