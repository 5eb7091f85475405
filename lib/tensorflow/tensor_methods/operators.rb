# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Ruby's operators, each one native call. A plain value on either side takes the tensor's dtype.
    module Operators
      include Native::Dispatch

      def +(other) = op(dtype == :string ? :Add : :AddV2, self, other)
      def -(other) = op(:Sub, self, other)
      def *(other) = op(:Mul, self, other)
      # Integers stay integers, and round towards zero.
      def /(other) = op(:Div, self, other)
      def %(other) = op(:FloorMod, self, other)
      def **(other) = op(:Pow, self, other)
      def -@ = op(:Neg, self)
      def +@ = self

      def <(other) = op(:Less, self, other)
      def <=(other) = op(:LessEqual, self, other)
      def >(other) = op(:Greater, self, other)
      def >=(other) = op(:GreaterEqual, self, other)
      def eq(other) = op(:Equal, self, other)
      def ne(other) = op(:NotEqual, self, other)

      # Logical for bools, and bitwise for integers.
      def &(other) = op(dtype == :bool ? :LogicalAnd : :BitwiseAnd, self, other)
      def |(other) = op(dtype == :bool ? :LogicalOr : :BitwiseOr, self, other)
      def ^(other) = op(dtype == :bool ? :NotEqual : :BitwiseXor, self, other)
      def ~ = op(dtype == :bool ? :LogicalNot : :Invert, self)
    end
  end
end
