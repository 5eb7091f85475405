# frozen_string_literal: true

module TensorFlow
  # Fourier transforms over the last one, two or three axes.
  module Signal
    define_ops "input", fft: :FFT, fft2d: :FFT2D, fft3d: :FFT3D, ifft: :IFFT, ifft2d: :IFFT2D, ifft3d: :IFFT3D

    {1 => "", 2 => "2D", 3 => "3D"}.each do |axes, suffix|
      define_singleton_method(:"rfft#{suffix.downcase}") do |input_tensor, fft_length: nil|
        x = ranked(inexact(input_tensor), axes.., "the input")
        lengths = transform_lengths(fft_length || dims(x).last(axes), axes)
        op(:"RFFT#{suffix}", padded_to(x, lengths), lengths, Tcomplex: x.dtype == :double ? :complex128 : :complex64)
      end

      define_singleton_method(:"irfft#{suffix.downcase}") do |input_tensor, fft_length: nil|
        x = ranked(input_tensor, axes.., "the input")
        *outer, last = transform_lengths(fft_length || [*dims(x)[-axes...-1], (dims(x).last - 1) * 2], axes)
        op(:"IRFFT#{suffix}", padded_to(x, [*outer, floor_div(last, 2) + 1]), [*outer, last], Treal: real_dtype(x))
      end
    end

    class << self
      def fftshift(x, axes: nil) = roll_by_half(tensor(x), axes, 1)
      def ifftshift(x, axes: nil) = roll_by_half(tensor(x), axes, -1)

      private

      def transform_lengths(lengths, count)
        lengths = known(lengths) || Tf.unstack(lengths, num: count) if tensor?(lengths)
        integers = lengths.is_a?(Array) && lengths.all? { _1.is_a?(Integer) || tensor?(_1) }
        return lengths if integers && lengths.size == count

        invalid!("fft_length must be an Array of #{count} Integers, got #{brief(lengths)}")
      end

      # Zeros make the last axes at least this long.
      def padded_to(x, lengths)
        missing = lengths.zip(dims(x).last(lengths.size)).map { |wanted, size| greater_of(wanted - size, 0) }
        missing.all?(0) ? x : Tf.pad(x, ([[0, 0]] * (rank_of(x) - lengths.size)) + missing.map { |count| [0, count] })
      end

      def roll_by_half(x, axes, sign)
        axes = axes_in(axes, rank_of(x))
        Tf.roll(x, dims(x).values_at(*axes).map { |size| floor_div(size, 2) * sign }, axes)
      end
    end
  end
end
