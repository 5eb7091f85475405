# frozen_string_literal: true

module TensorFlow
  # Colour spaces.
  module Image
    # Each matrix has a row for each input channel, and a column for each output channel.
    COLOR_MATRICES = {
      rgb_to_grayscale: [[0.2989], [0.5870], [0.1140]],
      rgb_to_yiq: [[0.299, 0.59590059, 0.2115],
                   [0.587, -0.27455667, -0.52273617],
                   [0.114, -0.32134392, 0.31119955]],
      yiq_to_rgb: [[1, 1, 1],
                   [0.95598634, -0.27201283, -1.10674021],
                   [0.6208248, -0.64720424, 1.70423049]],
      rgb_to_yuv: [[0.299, -0.14714119, 0.61497538],
                   [0.587, -0.28886916, -0.51496512],
                   [0.114, 0.43601035, -0.10001026]],
      yuv_to_rgb: [[1, 1, 1],
                   [0, -0.394642334, 2.03206185],
                   [1.13988303, -0.58062185, 0]]
    }.freeze
    private_constant :COLOR_MATRICES

    class << self
      # The brightness of each RGB pixel, as a last axis of size 1 in the image's dtype. Green
      # counts most, and blue least.
      #
      # @example
      #   Tf::Image.rgb_to_grayscale([[[0.0, 1.0, 0.0]]]) # => [[[0.587]]]
      def rgb_to_grayscale(images)
        as_float(images, saturate: false) do |x|
          mix_channels(cast_to(x, :float), :rgb_to_grayscale)
        end
      end

      # Repeats the one channel of a grey image three times.
      #
      # @example
      #   Tf::Image.grayscale_to_rgb([[[7]]]) # => [[[7, 7, 7]]]
      def grayscale_to_rgb(images)
        images = ranked(images, 2.., "a grayscale image")
        unless [1, nil].include?(images.shape&.last)
          invalid!("a grayscale image has one channel, got shape #{images.shape}")
        end
        Tf.concat([images] * 3, -1)
      end

      # Turns RGB floats from 0 to 1 into hue, saturation and value, each also from 0 to 1. Red has
      # a hue of 0, and green one of 1/3.
      #
      # @example
      #   Tf::Image.rgb_to_hsv([0.0, 0.5, 0.0]) # => [1.0 / 3, 1.0, 0.5]
      def rgb_to_hsv(images) = op(:RGBToHSV, images)

      # The inverse of `rgb_to_hsv`. It has no gradient.
      #
      # @example
      #   Tf::Image.hsv_to_rgb([0.5, 1.0, 1.0]) # => [0.0, 1.0, 1.0]
      def hsv_to_rgb(images) = op(:HSVToRGB, images)

      # Turns RGB floats from 0 to 1 into YIQ: the brightness, and two colour channels that are 0
      # for grey.
      #
      # @example
      #   Tf::Image.rgb_to_yiq([1.0, 0.0, 0.0]) # => [0.299, 0.5959, 0.2115]
      def rgb_to_yiq(images) = mix_channels(inexact(images), :rgb_to_yiq)

      # The inverse of `rgb_to_yiq`. It does not clip the result.
      #
      # @example
      #   Tf::Image.yiq_to_rgb([0.5, 0.0, 0.0]) # => [0.5, 0.5, 0.5]
      def yiq_to_rgb(images) = mix_channels(inexact(images), :yiq_to_rgb)

      # Turns RGB floats from 0 to 1 into YUV: the brightness, and how far blue and red lie from it.
      #
      # @example
      #   Tf::Image.rgb_to_yuv([1.0, 0.0, 0.0]) # => [0.299, -0.14714, 0.61498]
      def rgb_to_yuv(images) = mix_channels(inexact(images), :rgb_to_yuv)

      # The inverse of `rgb_to_yuv`. It does not clip the result.
      #
      # @example
      #   Tf::Image.yuv_to_rgb([0.5, 0.0, 0.0]) # => [0.5, 0.5, 0.5]
      def yuv_to_rgb(images) = mix_channels(inexact(images), :yuv_to_rgb)

      private

      def mix_channels(images, conversion) = Tf.tensordot(images, COLOR_MATRICES[conversion], 1)
    end
  end
end
