# frozen_string_literal: true

module TensorFlow
  # Circular and hyperbolic functions.
  module Math
    class << self
      # The sine of each element, which is an angle in radians.
      #
      # @example
      #   Tf::Math.sin([0.0, Math::PI / 2]) # => [0.0, 1.0]
      def sin(x) = op(:Sin, x)

      # The cosine of each element, which is an angle in radians.
      #
      # @example
      #   Tf::Math.cos([0.0, Math::PI]) # => [1.0, -1.0]
      def cos(x) = op(:Cos, x)

      # The tangent of each element, which is an angle in radians.
      #
      # @example
      #   Tf::Math.tan(Math::PI / 4) # => 1.0
      def tan(x) = op(:Tan, x)

      # The angle whose sine is `x`, in radians from -pi/2 to pi/2. A float beyond -1 or 1 gives
      # NaN.
      #
      # @example
      #   Tf::Math.asin(1.0) # => Math::PI / 2
      def asin(x) = op(:Asin, x)

      # The angle whose cosine is `x`, in radians from 0 to pi. A float beyond -1 or 1 gives NaN.
      #
      # @example
      #   Tf::Math.acos(-1.0) # => Math::PI
      def acos(x) = op(:Acos, x)

      # The angle whose tangent is `x`, in radians from -pi/2 to pi/2.
      #
      # @example
      #   Tf::Math.atan(1.0) # => Math::PI / 4
      def atan(x) = op(:Atan, x)

      # The angle from the positive x axis to the point (x, y), in radians from -pi to pi. `y`
      # comes first.
      #
      # @example
      #   Tf::Math.atan2([1.0, -1.0], [0.0, -1.0]) # => [Math::PI / 2, -3 * Math::PI / 4]
      def atan2(y, x) = op(:Atan2, y, x)

      # The hyperbolic sine of each element.
      def sinh(x) = op(:Sinh, x)

      # The hyperbolic cosine of each element.
      def cosh(x) = op(:Cosh, x)

      # The hyperbolic tangent of each element, from -1 to 1.
      #
      # @example
      #   Tf::Math.tanh([0.0, 1.0, 20.0]) # => [0.0, 0.76159, 1.0]
      def tanh(x) = op(:Tanh, x)

      # The inverse of `sinh`, for each element.
      def asinh(x) = op(:Asinh, x)

      # The inverse of `cosh`, for each element. A float below 1 gives NaN.
      def acosh(x) = op(:Acosh, x)

      # The inverse of `tanh`, for each element. It is infinite at -1 and 1, and NaN beyond them.
      def atanh(x) = op(:Atanh, x)
    end
  end
end
