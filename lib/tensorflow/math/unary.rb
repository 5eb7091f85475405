# frozen_string_literal: true

module TensorFlow
  # Signs, rounding, powers and logarithms of each element.
  module Math
    class << self
      # The absolute value of each element. That of a complex number is real.
      #
      # @example
      #   Tf::Math.abs([-2, 3]) # => [2, 3]
      #   Tf::Math.abs(Complex(3, 4)) # => 5.0
      def abs(x)
        x = tensor(x)
        complex?(x) ? op(:ComplexAbs, x, Tout: real_dtype(x)) : op(:Abs, x)
      end

      # Each element with its sign changed, as `-x` gives.
      def negative(x) = op(:Neg, x)

      # The sign of each element as -1, 0 or 1, in the dtype of `x`. A complex number is divided by
      # its absolute value.
      #
      # @example
      #   Tf::Math.sign([-2.5, 0.0, 7.0]) # => [-1.0, 0.0, 1.0]
      def sign(x) = op(:Sign, x)

      # Rounds each element up to a whole number. The result is still a float.
      #
      # @example
      #   Tf::Math.ceil([-1.5, 1.2]) # => [-1.0, 2.0]
      def ceil(x) = op(:Ceil, x)

      # Rounds each element down to a whole number. The result is still a float.
      #
      # @example
      #   Tf::Math.floor([-1.5, 1.8]) # => [-2.0, 1.0]
      def floor(x) = op(:Floor, x)

      # Rounds each element to the nearest whole number, and keeps the dtype. Unlike Ruby's
      # `Float#round`, it takes a half to the even neighbour.
      #
      # @example
      #   Tf::Math.round([0.5, 1.5, 2.5, 2.6]) # => [0.0, 2.0, 2.0, 3.0]
      def round(x) = op(:Round, x)

      # Like `round`, for floats only.
      #
      # @example
      #   Tf::Math.rint([-1.7, 2.5]) # => [-2.0, 2.0]
      def rint(x) = op(:Rint, x)

      # `1 / x` for each element. A float zero gives infinity.
      #
      # @example
      #   Tf::Math.reciprocal([4.0, 0.0]) # => [0.25, Float::INFINITY]
      def reciprocal(x) = op(:Reciprocal, x)

      # `1 / x` for each element, and 0 where `x` is 0.
      #
      # @example
      #   Tf::Math.reciprocal_no_nan([4.0, 0.0]) # => [0.25, 0.0]
      def reciprocal_no_nan(x) = op(:DivNoNan, 1, x)

      # Each element times itself.
      #
      # @example
      #   Tf::Math.square([-2, 3]) # => [4, 9]
      def square(x) = op(:Square, x)

      # The square root of each element. A negative float gives NaN.
      #
      # @example
      #   Tf::Math.sqrt([4, 9]) # => [2.0, 3.0]
      def sqrt(x) = op(:Sqrt, x)

      # `1 / sqrt(x)` for each element.
      #
      # @example
      #   Tf::Math.rsqrt(4.0) # => 0.5
      def rsqrt(x) = op(:Rsqrt, x)

      # Euler's number to the power of each element.
      #
      # @example
      #   Tf::Math.exp([0.0, 1.0]) # => [1.0, 2.71828]
      def exp(x) = op(:Exp, x)

      # `exp(x) - 1` for each element, without the loss of digits that this formula has near 0.
      #
      # @example
      #   Tf::Math.expm1(1e-10) * 1e10 # => 1.0
      def expm1(x) = op(:Expm1, x)

      # The natural logarithm of each element. Zero gives minus infinity, and a negative float NaN.
      #
      # @example
      #   Tf::Math.log([1.0, 10.0, 0.0]) # => [0.0, 2.30259, -Float::INFINITY]
      def log(x) = op(:Log, x)

      # `log(1 + x)` for each element, without the loss of digits that this formula has near 0.
      #
      # @example
      #   Tf::Math.log1p(1e-10) * 1e10 # => 1.0
      def log1p(x) = op(:Log1p, x)

      # `1 / (1 + exp(-x))` for each element, which turns a logit into a probability.
      #
      # @example
      #   Tf::Math.sigmoid([-2.0, 0.0, 2.0]) # => [0.1192, 0.5, 0.8808]
      def sigmoid(x) = op(:Sigmoid, x)

      # `log(sigmoid(x))` for each element. It stays finite where the sigmoid would round to 0.
      #
      # @example
      #   Tf::Math.log_sigmoid([0.0, -200.0]) # => [-0.69315, -200.0]
      def log_sigmoid(x) = -softplus(-inexact(x))

      # `log(1 + exp(features))` for each element: a smooth `NN.relu`, which does not overflow.
      #
      # @example
      #   Tf::Math.softplus([0.0, 200.0]) # => [0.69315, 200.0]
      def softplus(features) = op(:Softplus, features)
    end
  end
end
