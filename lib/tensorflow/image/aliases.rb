# frozen_string_literal: true

module TensorFlow
  # The functions that Python has under a second name here.
  module Image
    class << self
      # Another name for {IO.decode_and_crop_jpeg}.
      def decode_and_crop_jpeg(contents, crop_window, channels: 0, ratio: 1, fancy_upscaling: true,
                               try_recover_truncated: false, acceptable_fraction: 1, dct_method: "")
        IO.decode_and_crop_jpeg(contents, crop_window,
                                channels:, ratio:, fancy_upscaling:, try_recover_truncated:,
                                acceptable_fraction:, dct_method:)
      end

      # Another name for {IO.decode_bmp}.
      def decode_bmp(contents, channels: 0) = IO.decode_bmp(contents, channels:)

      # Another name for {IO.decode_gif}.
      def decode_gif(contents) = IO.decode_gif(contents)

      # Another name for {IO.decode_image}.
      def decode_image(contents, channels: nil, dtype: :uint8, expand_animations: true)
        IO.decode_image(contents, channels:, dtype:, expand_animations:)
      end

      # Another name for {IO.decode_jpeg}.
      def decode_jpeg(contents, channels: 0, ratio: 1, fancy_upscaling: true,
                      try_recover_truncated: false, acceptable_fraction: 1, dct_method: "")
        IO.decode_jpeg(contents, channels:, ratio:, fancy_upscaling:, try_recover_truncated:,
                                 acceptable_fraction:, dct_method:)
      end

      # Another name for {IO.decode_png}.
      def decode_png(contents, channels: 0, dtype: :uint8)
        IO.decode_png(contents, channels:, dtype:)
      end

      # Another name for {IO.decode_webp}.
      def decode_webp(contents, channels: 0, dtype: :uint8)
        IO.decode_webp(contents, channels:, dtype:)
      end

      # Another name for {IO.encode_jpeg}.
      def encode_jpeg(image, format: "", quality: 95, progressive: false, optimize_size: false,
                      chroma_downsampling: true, density_unit: "in", x_density: 300, y_density: 300,
                      xmp_metadata: "")
        IO.encode_jpeg(image, format:, quality:, progressive:, optimize_size:, chroma_downsampling:,
                              density_unit:, x_density:, y_density:, xmp_metadata:)
      end

      # Another name for {IO.encode_png}.
      def encode_png(image, compression: -1) = IO.encode_png(image, compression:)

      # Another name for {IO.extract_jpeg_shape}.
      def extract_jpeg_shape(contents, output_type: :int32)
        IO.extract_jpeg_shape(contents, output_type:)
      end

      # Another name for {IO.is_jpeg}.
      def is_jpeg(contents) = IO.is_jpeg(contents)
    end
  end
end
