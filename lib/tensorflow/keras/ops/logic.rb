# frozen_string_literal: true

module TensorFlow
  module Keras
    # Comparisons, and what works on their results.
    module Ops
      class << self
        # Whether each pair of elements is equal.
        def equal(x1, x2) = promoted_tensors(x1, x2).reduce(:eq)

        # Whether each pair of elements differs.
        def not_equal(x1, x2) = promoted_tensors(x1, x2).reduce(:ne)

        # `x1 < x2`, element by element.
        def less(x1, x2) = promoted_tensors(x1, x2).reduce(:<)

        # `x1 <= x2`, element by element.
        def less_equal(x1, x2) = promoted_tensors(x1, x2).reduce(:<=)

        # `x1 > x2`, element by element.
        def greater(x1, x2) = promoted_tensors(x1, x2).reduce(:>)

        # `x1 >= x2`, element by element.
        def greater_equal(x1, x2) = promoted_tensors(x1, x2).reduce(:>=)

        # True where both are. For all logical ops, a number is true unless it is 0.
        def logical_and(x1, x2) = cast_to(x1, :bool) & cast_to(x2, :bool)

        # True where either is.
        def logical_or(x1, x2) = cast_to(x1, :bool) | cast_to(x2, :bool)

        # True where just one is.
        def logical_xor(x1, x2) = cast_to(x1, :bool) ^ cast_to(x2, :bool)

        # True where x is not.
        def logical_not(x) = ~cast_to(x, :bool)

        # Whether each element is NaN.
        def isnan(x) = Math.is_nan(floating(x))

        # Whether each element is infinite.
        def isinf(x) = Math.is_inf(floating(x))

        # Whether each element is neither NaN nor infinite.
        def isfinite(x) = Math.is_finite(floating(x))

        # Takes x1 where the condition holds, and x2 elsewhere. Both are needed; `Tf.where` gives
        # the places where a condition holds.
        #
        # @example
        #   Tf::Keras::Ops.where([true, false], [1, 2], 0.5) # => [1.0, 0.5]
        def where(condition, x1: nil, x2: nil)
          if x1.nil? && x2.nil?
            raise UnimplementedError, "where with a condition alone is not implemented"
          end

          invalid!("where takes both x1 and x2") if x1.nil? || x2.nil?
          Tf.where(cast_to(condition, :bool), *promoted(x1, x2))
        end
      end
    end
  end
end
