# frozen_string_literal: true

module TensorFlow
  # Adjusting brightness, contrast and colour.
  module Image
    class << self
      # Adds `delta` to each channel, on the scale where white is 1. The image keeps its dtype.
      # Integers are clipped to its range, and floats are not clipped.
      #
      # @example
      #   image = Tf.constant([[[0, 200]]], dtype: :uint8)
      #   Tf::Image.adjust_brightness(image, 0.5) # => [[[127, 255]]]
      def adjust_brightness(image, delta)
        as_float(image) { |x| x + cast_to(delta, x.dtype) }
      end

      # Multiplies each value's distance from its channel's mean by `contrast_factor`. Each image
      # has its own means. The dtype is kept, as in `adjust_brightness`.
      #
      # @example
      #   Tf::Image.adjust_contrast([[[0.4], [0.6]]], 2.0) # => [[[0.3], [0.7]]]
      def adjust_contrast(images, contrast_factor)
        as_float(images) { |x| op(:AdjustContrastv2, x, contrast_factor) }
      end

      # Multiplies the saturation of an RGB image by `saturation_factor`, up to full saturation. A
      # factor of 0 gives grey. It has no gradient.
      #
      # @example
      #   Tf::Image.adjust_saturation([[[1.0, 0.0, 0.0]]], 0.5) # => [[[1.0, 0.5, 0.5]]]
      def adjust_saturation(image, saturation_factor)
        as_float(image, saturate: false) { |x| op(:AdjustSaturation, x, saturation_factor) }
      end

      # Turns the hue of an RGB image by `delta`, from -1 to 1, where 1 is once around the colour
      # wheel. It has no gradient.
      #
      # @example
      #   red = [[[1.0, 0.0, 0.0]]]
      #   Tf::Image.adjust_hue(red, 1.0 / 3) # => [[[0.0, 1.0, 0.0]]]
      def adjust_hue(image, delta)
        check(Math.abs(delta) <= 1, "delta must be from -1 to 1")
        as_float(image, saturate: false) { |x| op(:AdjustHue, x, delta) }
      end

      # `gain * x**gamma` for each value `x`, on the scale where white is 1. A `gamma:` above 1
      # darkens, and a negative one raises. The dtype is kept, as in `adjust_brightness`.
      #
      # @example
      #   Tf::Image.adjust_gamma([[[0.5, 1.0]]], gamma: 2) # => [[[0.25, 1.0]]]
      def adjust_gamma(image, gamma: 1, gain: 1)
        check(tensor(gamma) >= 0, "gamma must not be negative")
        as_float(image) { |x| (x**gamma) * gain }
      end

      # Encodes one image as a JPEG and decodes it again, which adds the artefacts of that
      # `jpeg_quality`, from 0 to 100. The image has 1 or 3 channels, and keeps its dtype.
      # `dct_method:` is that of `IO.decode_jpeg`.
      #
      # @example
      #   image = Tf.zeros([8, 8, 3], dtype: :uint8)
      #   Tf::Image.adjust_jpeg_quality(image, 30).shape # => [8, 8, 3]
      def adjust_jpeg_quality(image, jpeg_quality, dct_method: "")
        image = ranked(image, 3, "image")
        bytes = convert_image_dtype(image, :uint8, saturate: true)
        jpeg = op(:EncodeJpegVariableQuality, bytes, jpeg_quality)
        decoded = IO.decode_jpeg(jpeg, channels: image.shape&.last || 0, dct_method:)
        convert_image_dtype(decoded, image.dtype, saturate: true)
      end

      # Shifts and scales each image to a mean of 0 and a variance of 1, as floats.
      #
      # The standard deviation counts as at least `1 / sqrt(n)` for an image of `n` values. So a
      # uniform image gives zeros, and a faint one ends with a smaller variance.
      #
      # @example
      #   Tf::Image.per_image_standardization([[[10], [30]]]) # => [[[-1.0], [1.0]]]
      def per_image_standardization(image)
        image = cast_to(ranked(image, 3.., "an image"), :float)
        mean = Math.reduce_mean(image, axis: [-1, -2, -3], keepdims: true)
        deviation = Math.reduce_std(image, axis: [-1, -2, -3], keepdims: true)
        num_values = product(dims(image).last(3))
        least_deviation = Math.rsqrt(cast_to(num_values, :float))
        (image - mean) / Math.maximum(deviation, least_deviation)
      end
    end
  end
end
