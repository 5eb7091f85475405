# frozen_string_literal: true

module TensorFlow
  module Keras
    # Arithmetic and rounding, element by element.
    module Ops
      class << self
        # The sum, element by element. As for every op of two operands, their shapes broadcast.
        #
        # @example
        #   Tf::Keras::Ops.add([[1], [2]], [0.5, 1.0]) # => [[1.5, 2.0], [2.5, 3.0]]
        def add(x1, x2) = promoted(x1, x2).reduce(:+)

        # The difference, element by element.
        def subtract(x1, x2) = promoted(x1, x2).reduce(:-)

        # The product, element by element.
        def multiply(x1, x2) = promoted(x1, x2).reduce(:*)

        # The quotient, element by element. Integers give floats.
        #
        # @example
        #   Tf::Keras::Ops.divide([1, 3], 2) # => [0.5, 1.5]
        def divide(x1, x2) = promoted(x1, x2).map { floating(_1) }.reduce(:/)

        # The same as `divide`.
        def true_divide(x1, x2) = divide(x1, x2)

        # As `divide`, with 0 where the divisor is 0.
        def divide_no_nan(x1, x2) = Math.divide_no_nan(*promoted(x1, x2).map { floating(_1) })

        # The quotient, rounded down.
        def floor_divide(x1, x2)
          x1, x2 = promoted(x1, x2)
          return Math.floordiv(x1, x2) unless float?(x1)

          # The plain quotient may round up to a whole number, as 1 / 0.1 does.
          whole = Math.round((x1 - (x1 % x2)) / x2)
          Tf.stop_gradient(Tf.where(x2.eq(0), x1 / x2, whole))
        end

        # The remainder, which has the sign of the divisor.
        def mod(x1, x2) = promoted_tensors(x1, x2).map { counted(_1) }.reduce(:%)

        # x1 to the power of x2.
        def power(x1, x2) = promoted(x1, x2).reduce(:**)

        # The greater of each pair of elements.
        def maximum(x1, x2) = Math.maximum(*promoted(x1, x2))

        # The lesser of each pair of elements.
        def minimum(x1, x2) = Math.minimum(*promoted(x1, x2))

        # Holds each element between two bounds.
        def clip(x, x_min, x_max) = Tf.clip_by_value(*promoted(counted(x), x_min, x_max))

        # Negates each element.
        def negative(x) = -tensor(x)

        # The size of each element, without its sign.
        def absolute(x)
          x = tensor(x)
          x.dtype.start_with?("uint", "bool") ? x : Math.abs(x)
        end

        # The same as `absolute`.
        def abs(x) = absolute(x)

        # -1, 0 or 1 for each element.
        def sign(x) = Math.sign(x)

        # The square of each element.
        def square(x) = Math.square(counted(x))

        # The square root of each element.
        def sqrt(x) = Math.sqrt(floating(x))

        # `1 / sqrt(x)`.
        def rsqrt(x) = Math.rsqrt(floating(x))

        # `1 / x`.
        def reciprocal(x) = Math.reciprocal(floating(x))

        # Rounds down, to floats.
        def floor(x) = Math.floor(floating(x))

        # Rounds up, to floats.
        def ceil(x) = Math.ceil(floating(x))

        # Rounds to so many decimal places. A half goes to the even neighbour.
        #
        # @example
        #   Tf::Keras::Ops.round([0.5, 1.5, 2.5]) # => [0.0, 2.0, 2.0]
        def round(x, decimals: 0)
          x = tensor(x)
          decimals = known_integer(decimals, "decimals")
          return x if integer?(x) && decimals >= 0
          return Math.round(x) if decimals.zero?

          factor = 10.0**decimals
          cast_to(Math.round(floating(x) * factor) / factor, x.dtype)
        end
      end
    end
  end
end
