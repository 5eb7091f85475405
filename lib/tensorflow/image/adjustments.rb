# frozen_string_literal: true

module TensorFlow
  # Adjusting brightness, contrast and colour.
  module Image
    class << self
      def adjust_brightness(image, delta) = as_float(image) { |x| x + cast_to(delta, x.dtype) }
      def adjust_contrast(images, contrast_factor) = as_float(images) { |x| op(:AdjustContrastv2, x, contrast_factor) }

      def adjust_saturation(image, saturation_factor)
        as_float(image, saturate: false) { |x| op(:AdjustSaturation, x, saturation_factor) }
      end

      def adjust_hue(image, delta)
        check(Math.abs(delta) <= 1, "delta must be from -1 to 1")
        as_float(image, saturate: false) { |x| op(:AdjustHue, x, delta) }
      end

      def adjust_gamma(image, gamma: 1, gain: 1)
        check(tensor(gamma) >= 0, "gamma must not be negative")
        as_float(image) { |x| (x**gamma) * gain }
      end

      def adjust_jpeg_quality(image, jpeg_quality, dct_method: "")
        image = ranked(image, 3, "image")
        jpeg = op(:EncodeJpegVariableQuality, convert_image_dtype(image, :uint8, saturate: true), jpeg_quality)
        decoded = IO.decode_jpeg(jpeg, channels: image.shape&.last || 0, dct_method:)
        convert_image_dtype(decoded, image.dtype, saturate: true)
      end

      # To mean 0 and variance 1; a uniform image gives zeros.
      def per_image_standardization(image)
        image = cast_to(ranked(image, 3.., "an image"), :float)
        mean = Math.reduce_mean(image, axis: [-1, -2, -3], keepdims: true)
        deviation = Math.reduce_std(image, axis: [-1, -2, -3], keepdims: true)
        (image - mean) / Math.maximum(deviation, Math.rsqrt(cast_to(product(dims(image).last(3)), :float)))
      end
    end
  end
end
