# frozen_string_literal: true

module TensorFlow
  # The dtypes of pixels.
  module Image
    class << self
      # Converts an image to another dtype, and rescales it: white is 1 in floats, and the greatest
      # value of the dtype in integers. `Tf.cast` does not rescale.
      #
      # `saturate:` clips to the new dtype's range. Without it, a float beyond 1 overflows an
      # integer.
      #
      # @example
      #   bytes = Tf.constant([0, 51, 255], dtype: :uint8)
      #   Tf::Image.convert_image_dtype(bytes, :float) # => [0.0, 0.2, 1.0]
      #   Tf::Image.convert_image_dtype([0.2, 1.5], :uint8, saturate: true) # => [51, 255]
      def convert_image_dtype(image, dtype, saturate: false)
        image = tensor(image)
        dtype = Native.dtype(dtype)
        old_white = integer_white(image.dtype)
        new_white = integer_white(dtype)
        return rescale_integers(image, dtype, saturate) if old_white && new_white
        # The cast rounds down, so without the half only an exact 1 would become white.
        return cast_pixels(image * (new_white + 0.5), dtype, saturate) if new_white

        floats = cast_to(image, dtype)
        old_white ? floats * (1.0 / old_white) : floats
      end

      private

      # The value of white in an integer dtype, and nil for a float dtype.
      def integer_white(dtype)
        return if Dispatch::Support::FLOATS.include?(dtype)

        range = Dispatch::Support::INTEGER_RANGES[dtype]
        invalid!("an image holds floats or integers, not #{dtype}") unless range
        range.end
      end

      # Scales in the wider of the two dtypes, so that nothing overflows.
      def rescale_integers(image, dtype, saturate)
        old_levels = integer_white(image.dtype) + 1
        new_levels = integer_white(dtype) + 1
        if old_levels > new_levels
          cast_pixels(floor_div(image, old_levels / new_levels), dtype, saturate)
        else
          cast_pixels(image, dtype, saturate) * (new_levels / old_levels)
        end
      end

      def cast_pixels(x, dtype, saturate)
        saturate ? Tf.saturate_cast(x, dtype) : cast_to(x, dtype)
      end

      # Yields the image as half or float, and converts the result back.
      def as_float(image, saturate: true)
        image = tensor(image)
        floats = image.dtype == :half ? image : convert_image_dtype(image, :float)
        convert_image_dtype(yield(floats), image.dtype, saturate:)
      end
    end
  end
end
