# frozen_string_literal: true

module TensorFlow
  # Discrete cosine transforms.
  module Signal
    class << self
      # The discrete cosine transform of a real tensor along `axis:`, scaled as SciPy scales it.
      #
      # - `type:` is from 1 to 4.
      # - `n:` cuts the signal or pads it with zeros to that length first.
      # - `norm: :ortho` makes the transform keep the Euclidean norm. Type 1 raises with it.
      #
      # @example
      #   Tf::Signal.dct([1, 1, 1, 1]) # => [8.0, 0.0, 0.0, 0.0]
      #   Tf::Signal.dct([1, 1, 1, 1], norm: :ortho) # => [2.0, 0.0, 0.0, 0.0]
      def dct(input, type: 2, n: nil, axis: -1, norm: nil)
        x = ranked(inexact(input), 1.., "input")
        invalid!("type must be from 1 to 4, got #{brief(type)}") unless [1, 2, 3, 4].include?(type)
        invalid!("n must be positive, got #{n}") if n && known_integer(n, "n") < 1
        orthonormal = !norm.nil? && option(norm, "norm", "ortho")
        invalid!("a type 1 transform has no orthonormal form") if type == 1 && orthonormal
        along_last_axis(x, axis) do |rows|
          rows = resized(rows, n) if n
          cosine_transform(type, rows, orthonormal)
        end
      end

      # Undoes the `dct` of that `type:`, with the same options. Only with `norm: :ortho` is it the
      # exact inverse. Otherwise the result is too large by twice the length, or for type 1 by
      # `2 * (length - 1)`.
      #
      # @example
      #   Tf::Signal.idct(Tf::Signal.dct([1, 2], norm: :ortho), norm: :ortho) # => [1.0, 2.0]
      #   Tf::Signal.idct(Tf::Signal.dct([1, 2])) # => [4.0, 8.0]
      def idct(input, type: 2, n: nil, axis: -1, norm: nil)
        # Types 2 and 3 undo each other, and types 1 and 4 undo themselves.
        inverse_type = {2 => 3, 3 => 2}.fetch(type, type)
        dct(input, type: inverse_type, n:, axis:, norm:)
      end

      private

      # Each type is a Fourier transform of the signal, mirrored or padded.
      def cosine_transform(type, x, orthonormal)
        case type
        when 1 then dct1(x)
        when 2 then dct2(x, orthonormal)
        when 3 then dct3(x, orthonormal)
        else dct4(x, orthonormal)
        end
      end

      def dct1(x)
        mirror_image = Tf.reverse(x[:ellipsis, 1...-1], [-1])
        Math.real(rfft(Tf.concat([x, mirror_image], -1)))
      end

      def dct2(x, orthonormal)
        size = dims(x).last
        spectrum = rfft(x, fft_length: [size * 2])[:ellipsis, ...size]
        result = Math.real(spectrum * half_sample_shift(x, -1)) * 2
        return result unless orthonormal

        first = last_indices(x).eq(0)
        result * Math.rsqrt(Tf.where(first, last_size(x) * 4, last_size(x) * 2))
      end

      def dct3(x, orthonormal)
        size = dims(x).last
        if orthonormal
          first = last_indices(x).eq(0)
          x *= Math.rsqrt(Tf.where(first, last_size(x), last_size(x) * 2))
        end
        spectrum = Tf.complex(x, 0) * half_sample_shift(x, 1)
        irfft(spectrum, fft_length: [size * 2])[:ellipsis, ...size] * (last_size(x) * 2)
      end

      # These are the odd coefficients of a type 2 transform of twice the length.
      def dct4(x, orthonormal)
        doubled = padded_to(x, [dims(x).last * 2])
        result = dct2(doubled, false)[:ellipsis, (1..).step(2)]
        orthonormal ? result * Math.rsqrt(last_size(x) * 2) : result
      end

      # The factors for a spectrum that move its signal, of twice x's length, by half a sample.
      def half_sample_shift(x, direction)
        angles = last_indices(x) * (direction * ::Math::PI / 2) / last_size(x)
        Tf.complex(Math.cos(angles), Math.sin(angles))
      end

      # The size of the last axis and its indices, in x's dtype.
      def last_size(x) = cast_to(dims(x).last, x.dtype)
      def last_indices(x) = cast_to(Tf.range(dims(x).last), x.dtype)
    end
  end
end
