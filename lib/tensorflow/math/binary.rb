# frozen_string_literal: true

module TensorFlow
  # Elementwise functions of two tensors.
  module Math
    define_ops "x, y",
               equal: :Equal, not_equal: :NotEqual, greater: :Greater, greater_equal: :GreaterEqual, less: :Less,
               less_equal: :LessEqual, logical_and: :LogicalAnd, logical_or: :LogicalOr, xdivy: :Xdivy, xlogy: :Xlogy,
               xlog1py: :Xlog1py, multiply_no_nan: :MulNoNan
    define_ops "y, x", atan2: :Atan2
    define_ops "x1, x2", nextafter: :NextAfter

    # `divide` is the Div op, so integers stay integers. `axis:` lines y up with x's dimensions from that axis on.
    {
      subtract: :Sub, multiply: :Mul, divide: :Div, floordiv: :FloorDiv, floormod: :FloorMod, pow: :Pow,
      maximum: :Maximum, minimum: :Minimum, squared_difference: :SquaredDifference
    }.each do |name, type|
      define_singleton_method(name) { |x, y, axis: nil| axis ? op(type, *aligned(x, y, axis)) : op(type, x, y) }
    end

    class << self
      def add(x, y, axis: nil)
        x, y = aligned(x, y, axis) if axis
        x, y = unify(x, y) unless x.is_a?(Tensor)
        op(x.dtype == :string ? :Add : :AddV2, x, y)
      end

      # Python's `/`: integers become float, or double if they are wider than 16 bits.
      def truediv(x, y, axis: nil) = op(:RealDiv, *fractional(axis ? aligned(x, y, axis) : unify(x, y)))

      def divide_no_nan(x, y) = op(:DivNoNan, *fractional(unify(x, y)))
      def logical_xor(x, y) = logical_or(x, y) & ~logical_and(x, y)

      def scalar_mul(scalar, x)
        x, scalar = unify(x, scalar)
        ranked(scalar, 0, "scalar") * x
      end

      def add_n(inputs) = op(:AddN, list(inputs, "inputs"))

      def accumulate_n(inputs, shape: nil, tensor_dtype: nil)
        Tf.ensure_shape(op(:AddN, list(inputs, "inputs"), T: tensor_dtype), shape)
      end

      # Highest power first.
      def polyval(coeffs, x)
        invalid!("coeffs must be an Array, got #{brief(coeffs)}") unless coeffs.is_a?(Array)
        x, *coeffs = unify(x, *coeffs)
        coeffs.reduce { |sum, coefficient| (sum * x) + coefficient } || Tf.zeros_like(x)
      end

      private

      def fractional(operands)
        return operands unless integer?(operands.first)

        operands.map { |x| cast_to(x, %i[int8 uint8 int16 uint16].include?(x.dtype) ? :float : :double) }
      end

      def aligned(x, y, axis)
        x, y = unify(x, y)
        spare = rank_of(x) - rank_of(y)
        first = known_integer(axis, "axis") == -1 ? spare : known_integer(axis, "axis")
        unless first.between?(0, spare) && Dispatch::Shapes.compatible?(x.shape[first, y.num_dims], y.shape)
          invalid!("y's shape #{y.shape} does not match x's shape #{x.shape} from axis #{axis}")
        end
        [x, Tf.reshape(y, dims(x)[first, y.num_dims] + ([1] * (spare - first)))]
      end
    end
  end
end
