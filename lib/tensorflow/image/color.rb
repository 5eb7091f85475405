# frozen_string_literal: true

module TensorFlow
  # Pixel types and colour spaces.
  module Image
    # One row for each input channel.
    COLOR_MATRICES = {
      rgb_to_yiq: [[0.299, 0.59590059, 0.2115], [0.587, -0.27455667, -0.52273617], [0.114, -0.32134392, 0.31119955]],
      yiq_to_rgb: [[1, 1, 1], [0.95598634, -0.27201283, -1.10674021], [0.6208248, -0.64720424, 1.70423049]],
      rgb_to_yuv: [[0.299, -0.14714119, 0.61497538], [0.587, -0.28886916, -0.51496512],
                   [0.114, 0.43601035, -0.10001026]],
      yuv_to_rgb: [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]
    }.freeze
    private_constant :COLOR_MATRICES

    COLOR_MATRICES.each do |name, matrix|
      define_singleton_method(name) { |images| Tf.tensordot(inexact(images), matrix, 1) }
    end

    define_ops "images", rgb_to_hsv: :RGBToHSV, hsv_to_rgb: :HSVToRGB

    class << self
      # Rescales too: integers span their dtype's range, and floats span 0 to 1.
      def convert_image_dtype(image, dtype, saturate: false)
        image = tensor(image)
        dtype = Native.dtype(dtype)
        from, to = [image.dtype, dtype].map { |type| pixel_maximum(type) }
        convert = ->(x) { saturate ? Tf.saturate_cast(x, dtype) : cast_to(x, dtype) }
        if to.nil?
          from ? cast_to(image, dtype) * (1.0 / from) : cast_to(image, dtype)
        elsif from.nil?
          convert.call(image * (to + 0.5))
        elsif from > to
          convert.call(floor_div(image, (from + 1) / (to + 1)))
        else
          convert.call(image) * ((to + 1) / (from + 1))
        end
      end

      def rgb_to_grayscale(images)
        as_float(images, saturate: false) { |x| Tf.tensordot(cast_to(x, :float), [[0.2989], [0.5870], [0.1140]], 1) }
      end

      def grayscale_to_rgb(images)
        images = ranked(images, 2.., "a grayscale image")
        unless [1, nil].include?(images.shape&.last)
          invalid!("a grayscale image has one channel, got shape #{images.shape}")
        end
        Tf.concat([images] * 3, -1)
      end

      private

      # nil for floats.
      def pixel_maximum(dtype)
        return if Dispatch::Support::FLOATS.include?(dtype)

        Dispatch::Support::INTEGER_RANGES.fetch(dtype) { invalid!("an image holds floats or integers, not #{dtype}") }.end
      end

      # Yields the image as half or float, and converts the result back.
      def as_float(image, saturate: true)
        image = tensor(image)
        result = yield(image.dtype == :half ? image : convert_image_dtype(image, :float))
        convert_image_dtype(result, image.dtype, saturate:)
      end
    end
  end
end
