# frozen_string_literal: true

module TensorFlow
  # The parts of complex numbers.
  module Math
    class << self
      # The real part of each element: a float for a complex64, and a double for a complex128. A
      # real tensor comes back as it is.
      #
      # @example
      #   Tf::Math.real(Complex(3, 4)) # => 3.0
      def real(input)
        x = numeric(input)
        complex?(x) ? op(:Real, x, Tout: real_dtype(x)) : x
      end

      # The imaginary part of each element, as a real number. A real tensor gives zeros.
      #
      # @example
      #   Tf::Math.imag(Complex(3, 4)) # => 4.0
      def imag(input)
        x = numeric(input)
        complex?(x) ? op(:Imag, x, Tout: real_dtype(x)) : Tf.zeros_like(x)
      end

      # The angle of each element in the complex plane, in radians from -pi to pi. That of a real
      # number is pi if it is negative, and 0 otherwise.
      #
      # @example
      #   Tf::Math.angle(Complex(0, 2)) # => Math::PI / 2
      #   Tf::Math.angle([-3.0, 3.0]) # => [Math::PI, 0.0]
      def angle(input)
        x = inexact(input)
        return op(:Angle, x, Tout: real_dtype(x)) if complex?(x)

        Tf.where(x < 0, Tf.ones_like(x) * ::Math::PI, 0)
      end

      # The complex conjugate of each element. A real tensor comes back as it is.
      #
      # @example
      #   Tf::Math.conj(Complex(3, 4)) # => Complex(3, -4)
      def conj(x)
        x = numeric(x)
        complex?(x) ? op(:Conj, x) : x
      end

      private

      def numeric(value)
        x = tensor(value)
        return x if float?(x) || integer?(x) || complex?(x)

        invalid!("expected a numeric tensor, got #{x.dtype}")
      end
    end
  end
end
