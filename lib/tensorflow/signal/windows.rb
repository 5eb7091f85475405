# frozen_string_literal: true

module TensorFlow
  # Window functions.
  module Signal
    class << self
      def hann_window(window_length, periodic: true, dtype: :float) = raised_cosine(window_length, periodic, dtype, 0.5)

      def hamming_window(window_length, periodic: true, dtype: :float)
        raised_cosine(window_length, periodic, dtype, 0.54)
      end

      def vorbis_window(window_length, dtype: :float)
        steps, length = window_steps(window_length, dtype)
        Math.sin(Math.square(Math.sin((steps + 0.5) * ::Math::PI / length)) * (::Math::PI / 2))
      end

      def kaiser_window(window_length, beta: 12.0, dtype: :float)
        steps, length = window_steps(window_length, dtype)
        beta = Math.abs(as_dtype(beta, steps.dtype))
        height = beta * Math.sqrt(NN.relu(1 - Math.square(Math.divide_no_nan((steps * 2) - (length - 1), length - 1))))
        Math.exp(height - beta) * Math.bessel_i0e(height) / Math.bessel_i0e(beta)
      end

      def kaiser_bessel_derived_window(window_length, beta: 12.0, dtype: :float)
        sums = Math.cumsum(kaiser_window(floor_div(window_length, 2) + 1, beta:, dtype:))
        rising = Math.sqrt(sums[...-1] / sums[-1])
        Tf.concat([rising, Tf.reverse(rising, [0])], 0)
      end

      private

      # The positions and their count, in the window's dtype.
      def window_steps(length, dtype)
        dtype = Native.dtype(dtype)
        invalid!("a window's dtype must be a float, got #{dtype}") unless Dispatch::Support::FLOATS.include?(dtype)
        length = ranked(tensor(length, :int32), 0, "window_length")
        [cast_to(Tf.range(length), dtype), cast_to(length, dtype)]
      end

      # As in Python, only an even length is made periodic.
      def raised_cosine(window_length, periodic, dtype, level)
        steps, length = window_steps(window_length, dtype)
        period = length - 1 + (cast_to(periodic, length.dtype) * (1 - (length % 2)))
        Tf.where(length.eq(1), 1, level - (Math.cos(steps * (2 * ::Math::PI) / period) * (1 - level)))
      end
    end
  end
end
