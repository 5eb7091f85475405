# frozen_string_literal: true

module TensorFlow
  # Window functions.
  module Signal
    class << self
      # A Hann window of `window_length` samples: a cosine that rises from 0 to 1 and falls again.
      #
      # A `periodic:` window stops one sample short of the second 0, as spectral analysis wants.
      # Otherwise it is symmetric. As in Python, a window of odd length is always symmetric.
      #
      # @example
      #   Tf::Signal.hann_window(4) # => [0.0, 0.5, 1.0, 0.5]
      #   Tf::Signal.hann_window(4, periodic: false) # => [0.0, 0.75, 0.75, 0.0]
      def hann_window(window_length, periodic: true, dtype: :float)
        raised_cosine(window_length, periodic, dtype, 0.5)
      end

      # A Hamming window: like `hann_window`, but it rises from 0.08.
      #
      # @example
      #   Tf::Signal.hamming_window(4) # => [0.08, 0.54, 1.0, 0.54]
      def hamming_window(window_length, periodic: true, dtype: :float)
        raised_cosine(window_length, periodic, dtype, 0.54)
      end

      # The window of the Vorbis codec. Where two overlap by half, their squares add up to 1.
      #
      # @example
      #   window = Tf::Signal.vorbis_window(4)
      #   (window[0..1]**2) + (window[2..3]**2) # => [1.0, 1.0]
      def vorbis_window(window_length, dtype: :float)
        positions, length = window_positions(window_length, dtype)
        sine_window = Math.sin((positions + 0.5) * ::Math::PI / length)
        Math.sin(Math.square(sine_window) * (::Math::PI / 2))
      end

      # A symmetric Kaiser window. It is flat at a `beta:` of 0, and narrows as that grows.
      #
      # @example
      #   Tf::Signal.kaiser_window(3, beta: 1.0) # => [0.78985, 1.0, 0.78985]
      def kaiser_window(window_length, beta: 12.0, dtype: :float)
        positions, length = window_positions(window_length, dtype)
        beta = Math.abs(as_dtype(beta, positions.dtype))
        # From -1 at the first sample to 1 at the last.
        from_centre = Math.divide_no_nan((positions * 2) - (length - 1), length - 1)
        height = beta * Math.sqrt(NN.relu(1 - Math.square(from_centre)))
        # This is bessel_i0(height) / bessel_i0(beta), in a form that does not overflow.
        Math.exp(height - beta) * Math.bessel_i0e(height) / Math.bessel_i0e(beta)
      end

      # A window made from the running sum of a `kaiser_window` with that `beta:`. Where two overlap
      # by half, their squares add up to 1. An odd `window_length` gives one sample fewer.
      #
      # @example
      #   window = Tf::Signal.kaiser_bessel_derived_window(4, beta: 2.0)
      #   (window[0..1]**2) + (window[2..3]**2) # => [1.0, 1.0]
      def kaiser_bessel_derived_window(window_length, beta: 12.0, dtype: :float)
        kaiser = kaiser_window(floor_div(window_length, 2) + 1, beta:, dtype:)
        sums = Math.cumsum(kaiser)
        rising = Math.sqrt(sums[...-1] / sums[-1])
        Tf.concat([rising, Tf.reverse(rising, [0])], 0)
      end

      private

      # The positions of the samples and their count, both in the window's dtype.
      def window_positions(length, dtype)
        dtype = Native.dtype(dtype)
        unless Dispatch::Support::FLOATS.include?(dtype)
          invalid!("a window's dtype must be a float, got #{dtype}")
        end
        length = ranked(tensor(length, :int32), 0, "window_length")
        [cast_to(Tf.range(length), dtype), cast_to(length, dtype)]
      end

      # A cosine that swings around `level`, and peaks at 1.
      def raised_cosine(window_length, periodic, dtype, level)
        positions, length = window_positions(window_length, dtype)
        one_if_even = 1 - (length % 2)
        period = length - 1 + (cast_to(periodic, length.dtype) * one_if_even)
        cosine = Math.cos(positions * (2 * ::Math::PI) / period)
        Tf.where(length.eq(1), 1, level - (cosine * (1 - level)))
      end
    end
  end
end
