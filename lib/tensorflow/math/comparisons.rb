# frozen_string_literal: true

module TensorFlow
  # Comparisons and logic, which give bool tensors.
  module Math
    class << self
      # Whether each element of `x` equals that of `y`, as `x.eq(y)` gives. Ruby's `==` compares
      # whole tensors instead.
      #
      # @example
      #   Tf::Math.equal([1, 2], 2) # => [false, true]
      def equal(x, y) = op(:Equal, x, y)

      # Whether each element of `x` differs from that of `y`, as `x.ne(y)` gives.
      #
      # @example
      #   Tf::Math.not_equal([1, 2], 2) # => [true, false]
      def not_equal(x, y) = op(:NotEqual, x, y)

      # `x > y` for each element.
      #
      # @example
      #   Tf::Math.greater([1, 2, 3], 2) # => [false, false, true]
      def greater(x, y) = op(:Greater, x, y)

      # `x >= y` for each element.
      #
      # @example
      #   Tf::Math.greater_equal([1, 2, 3], 2) # => [false, true, true]
      def greater_equal(x, y) = op(:GreaterEqual, x, y)

      # `x < y` for each element.
      #
      # @example
      #   Tf::Math.less([1, 2, 3], 2) # => [true, false, false]
      def less(x, y) = op(:Less, x, y)

      # `x <= y` for each element.
      #
      # @example
      #   Tf::Math.less_equal([1, 2, 3], 2) # => [true, true, false]
      def less_equal(x, y) = op(:LessEqual, x, y)

      # Whether each element of a float tensor is neither infinite nor NaN.
      #
      # @example
      #   Tf::Math.is_finite([1.0, Float::INFINITY, Float::NAN]) # => [true, false, false]
      def is_finite(x) = op(:IsFinite, x)

      # Whether each element of a float tensor is infinite, with either sign.
      #
      # @example
      #   Tf::Math.is_inf([1.0, -Float::INFINITY, Float::NAN]) # => [false, true, false]
      def is_inf(x) = op(:IsInf, x)

      # Whether each element of a float tensor is NaN.
      #
      # @example
      #   Tf::Math.is_nan([1.0, Float::INFINITY, Float::NAN]) # => [false, false, true]
      def is_nan(x) = op(:IsNan, x)

      # True where both bool tensors are.
      #
      # @example
      #   Tf::Math.logical_and([true, true], [true, false]) # => [true, false]
      def logical_and(x, y) = op(:LogicalAnd, x, y)

      # True where at least one of two bool tensors is.
      #
      # @example
      #   Tf::Math.logical_or([true, false], false) # => [true, false]
      def logical_or(x, y) = op(:LogicalOr, x, y)

      # True where exactly one of two bool tensors is.
      #
      # @example
      #   Tf::Math.logical_xor([true, false], true) # => [false, true]
      def logical_xor(x, y) = logical_or(x, y) & ~logical_and(x, y)

      # True where a bool tensor is false.
      #
      # @example
      #   Tf::Math.logical_not([true, false]) # => [false, true]
      def logical_not(x) = op(:LogicalNot, x)
    end
  end
end
