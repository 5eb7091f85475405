# frozen_string_literal: true

module TensorFlow
  # Fourier transforms over the last one, two or three axes.
  module Signal
    class << self
      # The discrete Fourier transform along the last axis of a complex tensor, without scaling.
      # `rfft` takes real signals.
      #
      # @example
      #   signal = Tf.cast([1.0, 2.0], :complex64)
      #   Tf::Signal.fft(signal) # => [Complex(3, 0), Complex(-1, 0)]
      def fft(input) = op(:FFT, input)

      # Like `fft`, over the last two axes.
      def fft2d(input) = op(:FFT2D, input)

      # Like `fft`, over the last three axes.
      def fft3d(input) = op(:FFT3D, input)

      # The inverse of `fft`. This is the direction that divides by the length.
      #
      # @example
      #   Tf::Signal.ifft([Complex(3, 0), Complex(-1, 0)]) # => [Complex(1, 0), Complex(2, 0)]
      def ifft(input) = op(:IFFT, input)

      # The inverse of `fft2d`.
      def ifft2d(input) = op(:IFFT2D, input)

      # The inverse of `fft3d`.
      def ifft3d(input) = op(:IFFT3D, input)

      # The Fourier transform along the last axis of a real tensor. For `n` samples it gives the
      # `n / 2 + 1` complex bins from frequency 0 upwards, since the others mirror them.
      #
      # `fft_length:` is `[n]`, an Array, and cuts the signal or pads it with zeros to that length.
      #
      # @example
      #   Tf::Signal.rfft([1, 2, 3, 4]) # => [Complex(10, 0), Complex(-2, 2), Complex(-2, 0)]
      #   Tf::Signal.rfft([1, 2, 3, 4], fft_length: [16]).shape # => [9]
      def rfft(input_tensor, fft_length: nil) = real_fft(:RFFT, 1, input_tensor, fft_length)

      # Like `rfft`, over the last two axes, with two lengths in `fft_length:`. Only the last axis
      # is halved.
      #
      # @example
      #   Tf::Signal.rfft2d(Tf.ones([8, 8], dtype: :float)).shape # => [8, 5]
      def rfft2d(input_tensor, fft_length: nil) = real_fft(:RFFT2D, 2, input_tensor, fft_length)

      # Like `rfft`, over the last three axes, with three lengths in `fft_length:`. Only the last
      # axis is halved.
      def rfft3d(input_tensor, fft_length: nil) = real_fft(:RFFT3D, 3, input_tensor, fft_length)

      # The inverse of `rfft`: a real signal from complex bins. Its length is `2 * (bins - 1)`
      # unless `fft_length:` gives it, so an odd length must be given.
      #
      # @example
      #   bins = Tf::Signal.rfft([1, 2, 3])
      #   Tf::Signal.irfft(bins, fft_length: [3]) # => [1.0, 2.0, 3.0]
      #   Tf::Signal.irfft(bins).shape # => [2]
      def irfft(input_tensor, fft_length: nil)
        inverse_real_fft(:IRFFT, 1, input_tensor, fft_length)
      end

      # The inverse of `rfft2d`. A last axis of odd length needs `fft_length:`.
      def irfft2d(input_tensor, fft_length: nil)
        inverse_real_fft(:IRFFT2D, 2, input_tensor, fft_length)
      end

      # The inverse of `rfft3d`. A last axis of odd length needs `fft_length:`.
      def irfft3d(input_tensor, fft_length: nil)
        inverse_real_fft(:IRFFT3D, 3, input_tensor, fft_length)
      end

      # Rolls a spectrum so that frequency 0 is in the middle, along `axes:` or else along all axes.
      #
      # @example
      #   Tf::Signal.fftshift([0, 1, 2, -2, -1]) # => [-2, -1, 0, 1, 2]
      def fftshift(x, axes: nil) = roll_by_half(tensor(x), axes, 1)

      # The inverse of `fftshift`. The two differ only on an axis of odd length.
      #
      # @example
      #   Tf::Signal.ifftshift([-2, -1, 0, 1, 2]) # => [0, 1, 2, -2, -1]
      def ifftshift(x, axes: nil) = roll_by_half(tensor(x), axes, -1)

      private

      def real_fft(type, num_axes, input, fft_length)
        x = ranked(inexact(input), num_axes.., "the input")
        lengths = transform_lengths(fft_length || dims(x).last(num_axes), num_axes)
        complex_dtype = x.dtype == :double ? :complex128 : :complex64
        op(type, padded_to(x, lengths), lengths, Tcomplex: complex_dtype)
      end

      def inverse_real_fft(type, num_axes, input, fft_length)
        x = ranked(input, num_axes.., "the input")
        lengths = transform_lengths(fft_length || signal_lengths(x, num_axes), num_axes)
        *outer, samples = lengths
        bins = floor_div(samples, 2) + 1
        op(type, padded_to(x, [*outer, bins]), lengths, Treal: real_dtype(x))
      end

      # The lengths of the signal that has this spectrum, if its last length is even.
      def signal_lengths(spectrum, num_axes)
        *outer, bins = dims(spectrum).last(num_axes)
        [*outer, (bins - 1) * 2]
      end

      # An Array with an Integer or a scalar tensor for each axis.
      def transform_lengths(lengths, count)
        lengths = known(lengths) || Tf.unstack(lengths, num: count) if tensor?(lengths)
        integers = lengths.is_a?(Array) && lengths.all? { _1.is_a?(Integer) || tensor?(_1) }
        return lengths if integers && lengths.size == count

        invalid!("fft_length must be an Array of #{count} Integers, got #{brief(lengths)}")
      end

      # Appends zeros until the last axes are at least this long.
      def padded_to(x, lengths)
        sizes = dims(x).last(lengths.size)
        missing = lengths.zip(sizes).map { |wanted, size| greater_of(wanted - size, 0) }
        return x if missing.all?(0)

        batch_paddings = [[0, 0]] * (rank_of(x) - lengths.size)
        Tf.pad(x, batch_paddings + missing.map { |count| [0, count] })
      end

      # Cuts or pads the last axis to exactly this length.
      def resized(x, length) = padded_to(x, [length])[:ellipsis, ...length]

      def roll_by_half(x, axes, direction)
        axes = axes_in(axes, rank_of(x))
        shifts = dims(x).values_at(*axes).map { |size| floor_div(size, 2) * direction }
        Tf.roll(x, shifts, axes)
      end
    end
  end
end
