# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Ruby's operators, each one native call.
    module Operators
      include Native::Dispatch

      # Adds element by element, or joins strings.
      #
      # For every operator, the two shapes broadcast, and two tensors must have the same dtype. A
      # plain value on either side takes the tensor's dtype, and raises if it does not fit.
      #
      # @example
      #   Tf.constant([[1], [2]]) + [10, 20] # => [[11, 21], [12, 22]]
      #   Tf.constant(%w[a b]) + "!"         # => ["a!", "b!"]
      #   Tf.constant(1) + 0.5               # raises Tf::InvalidArgumentError
      def +(other) = op(dtype == :string ? :Add : :AddV2, self, other)

      # Subtracts element by element.
      def -(other) = op(:Sub, self, other)

      # Multiplies element by element. The matrix product is `matmul`.
      #
      # @example
      #   2 * Tf.constant([1.5, 2.0]) # => [3.0, 4.0]
      def *(other) = op(:Mul, self, other)

      # Divides element by element. **Integers stay integers**, and round towards zero, whereas
      # Ruby's round down. See also `Tf.truediv` and `Tf.floordiv`.
      #
      # @example
      #   Tf.constant([7, -7]) / 2 # => [3, -3]
      def /(other) = op(:Div, self, other)

      # The remainder of each element. As in Ruby, it has the sign of the divisor.
      #
      # @example
      #   Tf.constant([7, -7]) % 3 # => [1, 2]
      def %(other) = op(:FloorMod, self, other)

      # Raises each element to a power. For integers, a negative power is an error.
      def **(other) = op(:Pow, self, other)

      # Negates each element.
      def -@ = op(:Neg, self)

      # Returns self.
      def +@ = self

      # A bool tensor that is true where this one's element is less.
      #
      # To Ruby's `if`, every tensor is true. Branch on its `value`, or ask `any?` or `all?`.
      #
      # @example
      #   Tf.constant([1, 2, 3]) < 2 # => [true, false, false]
      def <(other) = op(:Less, self, other)

      # A bool tensor that is true where this one's element is less or equal.
      def <=(other) = op(:LessEqual, self, other)

      # A bool tensor that is true where this one's element is greater.
      def >(other) = op(:Greater, self, other)

      # A bool tensor that is true where this one's element is greater or equal.
      def >=(other) = op(:GreaterEqual, self, other)

      # A bool tensor that is true where the elements are equal. `==` compares whole tensors.
      #
      # @example
      #   Tf.constant([1, 2, 3]).eq(2) # => [false, true, false]
      def eq(other) = op(:Equal, self, other)

      # A bool tensor that is true where the elements differ.
      def ne(other) = op(:NotEqual, self, other)

      # And, element by element: logical for bools, and bitwise for integers.
      #
      # @example
      #   x = Tf.constant([1, 2, 3])
      #   (x > 1) & (x < 3) # => [false, true, false]
      #   x & 1             # => [1, 0, 1]
      def &(other) = op(dtype == :bool ? :LogicalAnd : :BitwiseAnd, self, other)

      # Or, element by element: logical for bools, and bitwise for integers.
      def |(other) = op(dtype == :bool ? :LogicalOr : :BitwiseOr, self, other)

      # Exclusive or, element by element: logical for bools, and bitwise for integers.
      def ^(other) = op(dtype == :bool ? :NotEqual : :BitwiseXor, self, other)

      # Not, element by element: logical for bools, and bitwise for integers. Ruby's `!` is false
      # for every tensor.
      #
      # @example
      #   ~Tf.constant([true, false]) # => [false, true]
      def ~ = op(dtype == :bool ? :LogicalNot : :Invert, self)
    end
  end
end
