# frozen_string_literal: true

module TensorFlow
  # Elementwise arithmetic on two or more tensors.
  module Math
    class << self
      # `x + y` for each element. Strings are joined.
      #
      # Shapes broadcast from their last axes. With `axis:`, the first axis of `y` is lined up with
      # that axis of `x` instead.
      #
      # @example
      #   x = Tf.constant([[1, 2], [3, 4]])
      #   Tf::Math.add(x, [10, 20]) # => [[11, 22], [13, 24]]
      #   Tf::Math.add(x, [10, 20], axis: 0) # => [[11, 12], [23, 24]]
      def add(x, y, axis: nil)
        x, y = aligned(x, y, axis) if axis
        x, y = unify(x, y) unless x.is_a?(Tensor)
        op(x.dtype == :string ? :Add : :AddV2, x, y)
      end

      # `x - y` for each element. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.subtract([5, 7], 2) # => [3, 5]
      def subtract(x, y, axis: nil) = arithmetic(:Sub, x, y, axis)

      # `x * y` for each element; `Linalg.matmul` is the product of matrices. `axis:` is as in
      # `add`.
      #
      # @example
      #   Tf::Math.multiply([1, 2], [3, 4]) # => [3, 8]
      def multiply(x, y, axis: nil) = arithmetic(:Mul, x, y, axis)

      # `x / y` for each element. Integers stay integers, rounded towards zero, and dividing one by
      # 0 raises; `truediv` gives floats, as Python's `divide` does. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.divide(7.0, 2) # => 3.5
      #   Tf::Math.divide([7, -7], 2) # => [3, -3]
      def divide(x, y, axis: nil) = arithmetic(:Div, x, y, axis)

      # `x / y` for each element, with the fraction kept. Integers of up to 16 bits give floats, and
      # wider ones give doubles. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.truediv(7, 2) # => 3.5
      #   Tf::Math.truediv(7, 2).dtype # => :double
      def truediv(x, y, axis: nil)
        operands = axis ? aligned(x, y, axis) : unify(x, y)
        op(:RealDiv, *fractional(operands))
      end

      # `x / y` for each element, rounded down as by Ruby's `div`, in the operands' dtype. `axis:`
      # is as in `add`.
      #
      # @example
      #   Tf::Math.floordiv([7, -7], 2) # => [3, -4]
      def floordiv(x, y, axis: nil) = arithmetic(:FloorDiv, x, y, axis)

      # What `floordiv` leaves over. It has the sign of `y`, as with Ruby's `%`. `axis:` is as in
      # `add`.
      #
      # @example
      #   Tf::Math.floormod([7, -7], 3) # => [1, 2]
      def floormod(x, y, axis: nil) = arithmetic(:FloorMod, x, y, axis)

      # `x` to the power of `y`, for each element. An integer to a negative power raises. `axis:` is
      # as in `add`.
      #
      # @example
      #   Tf::Math.pow(2, [3, 10]) # => [8, 1024]
      def pow(x, y, axis: nil) = arithmetic(:Pow, x, y, axis)

      # The greater of `x` and `y`, for each element. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.maximum([1, 5], 3) # => [3, 5]
      def maximum(x, y, axis: nil) = arithmetic(:Maximum, x, y, axis)

      # The lesser of `x` and `y`, for each element. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.minimum([1, 5], 3) # => [1, 3]
      def minimum(x, y, axis: nil) = arithmetic(:Minimum, x, y, axis)

      # `(x - y)**2` for each element. `axis:` is as in `add`.
      #
      # @example
      #   Tf::Math.squared_difference([1, 6], 3) # => [4, 9]
      def squared_difference(x, y, axis: nil) = arithmetic(:SquaredDifference, x, y, axis)

      # Like `truediv`, but 0 where `y` is 0.
      #
      # @example
      #   Tf::Math.divide_no_nan(3.0, [2.0, 0.0]) # => [1.5, 0.0]
      def divide_no_nan(x, y) = op(:DivNoNan, *fractional(unify(x, y)))

      # `x * y` for each element, and 0 where `y` is 0, even if `x` is infinite or NaN there.
      #
      # @example
      #   Tf::Math.multiply_no_nan([3.0, Float::NAN], [2.0, 0.0]) # => [6.0, 0.0]
      def multiply_no_nan(x, y) = op(:MulNoNan, x, y)

      # `x / y` for each element, and 0 where `x` is 0, even if `y` is 0 there.
      #
      # @example
      #   Tf::Math.xdivy([3.0, 0.0], [2.0, 0.0]) # => [1.5, 0.0]
      def xdivy(x, y) = op(:Xdivy, x, y)

      # `x * log(y)` for each element, and 0 where `x` is 0, as an entropy needs.
      #
      # @example
      #   Tf::Math.xlogy([2.0, 0.0], [Math::E, 0.0]) # => [2.0, 0.0]
      def xlogy(x, y) = op(:Xlogy, x, y)

      # `x * log1p(y)` for each element, and 0 where `x` is 0.
      #
      # @example
      #   Tf::Math.xlog1py([1.0, 0.0], [1.0, -1.0]) # => [0.69315, 0.0]
      def xlog1py(x, y) = op(:Xlog1py, x, y)

      # For each element, the closest float to `x1` that lies in the direction of `x2`.
      #
      # @example
      #   (Tf::Math.nextafter(1.0, 2.0) - 1) * (2.0**23) # => 1.0
      def nextafter(x1, x2) = op(:NextAfter, x1, x2)

      # `scalar * x`. It raises unless `scalar` has rank 0.
      #
      # @example
      #   Tf::Math.scalar_mul(2, [1.5, 2.0]) # => [3.0, 4.0]
      def scalar_mul(scalar, x)
        x, scalar = unify(x, scalar)
        ranked(scalar, 0, "scalar") * x
      end

      # The elementwise sum of an Array of tensors. They need one shape, and do not broadcast.
      #
      # @example
      #   Tf::Math.add_n([[1, 2], [10, 20], [100, 200]]) # => [111, 222]
      def add_n(inputs) = op(:AddN, list(inputs, "inputs"))

      # Like `add_n`, but raises unless the sum has the `shape:` and `tensor_dtype:` that are given.
      #
      # @example
      #   Tf::Math.accumulate_n([[1, 2], [10, 20]], shape: [2]) # => [11, 22]
      def accumulate_n(inputs, shape: nil, tensor_dtype: nil)
        sum = op(:AddN, list(inputs, "inputs"), T: tensor_dtype)
        Tf.ensure_shape(sum, shape)
      end

      # The value of a polynomial at each element of `x`. `coeffs` is an Array of its coefficients,
      # from the highest power down to the constant.
      #
      # @example
      #   Tf::Math.polyval([1, 2, 3], 10) # => 123
      def polyval(coeffs, x)
        invalid!("coeffs must be an Array, got #{brief(coeffs)}") unless coeffs.is_a?(Array)
        x, *coeffs = unify(x, *coeffs)
        return Tf.zeros_like(x) if coeffs.empty?

        coeffs.reduce { |sum, coefficient| (sum * x) + coefficient }
      end

      private

      def arithmetic(type, x, y, axis) = axis ? op(type, *aligned(x, y, axis)) : op(type, x, y)

      # Integers become floats that are wide enough for them.
      def fractional(operands)
        return operands unless integer?(operands.first)

        operands.map do |x|
          narrow = %i[int8 uint8 int16 uint16].include?(x.dtype)
          cast_to(x, narrow ? :float : :double)
        end
      end

      # Gives y trailing axes of size 1, so that broadcasting lines it up with x from `axis` on.
      # An axis of -1 lines up their last axes.
      def aligned(x, y, axis)
        x, y = unify(x, y)
        extra_axes = rank_of(x) - rank_of(y)
        first = known_integer(axis, "axis")
        first = extra_axes if first == -1
        inside = first.between?(0, extra_axes)
        unless inside && Dispatch::Shapes.compatible?(x.shape[first, y.num_dims], y.shape)
          invalid!("y's shape #{y.shape} does not match x's shape #{x.shape} from axis #{axis}")
        end
        trailing_ones = [1] * (extra_axes - first)
        [x, Tf.reshape(y, dims(x)[first, y.num_dims] + trailing_ones)]
      end
    end
  end
end
