# frozen_string_literal: true

module TensorFlow
  # Ruby's operators on the bits of an Integer, for each element.
  module Bitwise
    class << self
      # The bits that are set in both `x` and `y`.
      #
      # @example
      #   Tf::Bitwise.bitwise_and(0b1100, 0b1010) # => 0b1000
      def bitwise_and(x, y) = op(:BitwiseAnd, x, y)

      # The bits that are set in `x`, in `y` or in both.
      #
      # @example
      #   Tf::Bitwise.bitwise_or(0b1100, 0b1010) # => 0b1110
      def bitwise_or(x, y) = op(:BitwiseOr, x, y)

      # The bits that are set in exactly one of `x` and `y`.
      #
      # @example
      #   Tf::Bitwise.bitwise_xor(0b1100, 0b1010) # => 0b0110
      def bitwise_xor(x, y) = op(:BitwiseXor, x, y)

      # Flips every bit of each element, so the result depends on the dtype.
      #
      # @example
      #   Tf::Bitwise.invert(5) # => -6
      #   Tf::Bitwise.invert(Tf.constant(5, dtype: :uint8)) # => 250
      def invert(x) = op(:Invert, x)

      # Moves the bits of `x` up by `y` places. Those that leave the dtype are lost. Keep `y` from 0
      # to one less than the dtype's number of bits.
      #
      # @example
      #   Tf::Bitwise.left_shift(Tf.constant([1, 129], dtype: :uint8), 1) # => [2, 2]
      def left_shift(x, y) = op(:LeftShift, x, y)

      # Moves the bits of `x` down by `y` places, and keeps the sign. Keep `y` from 0 to one less
      # than the dtype's number of bits.
      #
      # @example
      #   Tf::Bitwise.right_shift([8, -8], 2) # => [2, -2]
      def right_shift(x, y) = op(:RightShift, x, y)
    end
  end
end
