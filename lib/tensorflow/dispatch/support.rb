# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # The helpers that functions, gradient rules and guards are written with, beside the native
    # `op`. All of them work on symbolic tensors too, whose shapes may be partly unknown.
    module Support
      include Native::Dispatch

      FLOATS = %i[float double half bfloat16].freeze
      COMPLEX = {complex64: :float, complex128: :double}.freeze
      # A resource stands for its variable, and a variant may hold floats.
      DIFFERENTIABLE = [*FLOATS, *COMPLEX.keys, :resource, :variant].to_h { [_1, true] }.freeze
      INTEGER_RANGES = [8, 16, 32, 64].flat_map do |bits|
        [[:"int#{bits}", -(2**(bits - 1))..(2**(bits - 1)) - 1], [:"uint#{bits}", 0..(2**bits) - 1]]
      end.to_h.freeze

      private

      def tensor(value, dtype = nil) = Native.convert(value, dtype)

      # Tensors of one dtype: plain values take that of any tensor among them.
      def unify(*values) = Native.unify(values)

      # Plain Integers count as floats where only floats make sense.
      def inexact(value)
        result = tensor(value)
        tensor?(value) || !integer?(result) ? result : tensor(value, :float)
      end

      def tensor?(value) = value.is_a?(Tensor) || value.is_a?(Readable)
      def float?(x) = FLOATS.include?(x.dtype)
      def complex?(x) = COMPLEX.key?(x.dtype)
      def integer?(x) = INTEGER_RANGES.key?(x.dtype)
      def real_dtype(x) = COMPLEX.fetch(x.dtype, x.dtype)

      def cast_to(x, dtype)
        x = tensor(x)
        x.dtype == dtype ? x : op(:Cast, x, DstT: dtype)
      end

      # Casts a tensor, and converts a plain value straight to the dtype.
      def as_dtype(value, dtype) = tensor?(value) ? cast_to(value, dtype) : tensor(value, dtype)

      def rank_of(x)
        return x.shape.size if x.shape

        invalid!("this needs the rank of #{x.inspect}; " \
                 "declare it in the spec or with Tf.ensure_shape")
      end

      # Each dimension as an Integer where it is known, and else as a scalar tensor.
      def dims(x)
        shape = x.shape
        return shape if Shapes.known?(shape)

        actual = op(:Unpack, op(:Shape, x), num: rank_of(x))
        shape.zip(actual).map { |known, unknown| known || unknown }
      end

      # The shape, as an input for an op.
      def shape_of(x) = Shapes.known?(x.shape) ? x.shape : op(:Shape, x)

      # Arithmetic on sizes, each of which is an Integer or a scalar tensor.
      def product(sizes) = sizes.reduce(1) { |result, size| result * size }
      def floor_div(x, y) = x.is_a?(Integer) && y.is_a?(Integer) ? x.div(y) : op(:FloorDiv, x, y)
      def lesser(x, y) = x.is_a?(Numeric) && y.is_a?(Numeric) ? [x, y].min : op(:Minimum, x, y)
      def greater_of(x, y) = x.is_a?(Numeric) && y.is_a?(Numeric) ? [x, y].max : op(:Maximum, x, y)

      # The Ruby value behind a tensor, or nil where only running the graph would tell.
      def known(value)
        case value
        when SymbolicTensor then value.constant&.value
        when Tensor then value.value
        when Readable then known(value.read_value)
        when Array then Structure.map(value) { |item| known(item) }
        else NumoBridge.array?(value) ? tensor(value).value : value
        end
      end

      def known_integer(value, name)
        result = known(value)
        return result if result.is_a?(Integer)

        invalid!("#{name} must be a constant Integer, got #{brief(value)}")
      end

      def known_integers(value, name)
        result = known(value)
        (result.is_a?(Array) ? result : [result]).map { |item| known_integer(item || value, name) }
      end

      # Counted from the front.
      def axis_in(axis, rank)
        axis = known_integer(axis, "axis")
        return axis % rank if (-rank...rank).cover?(axis)

        invalid!("axis #{axis} is out of range for rank #{rank}")
      end

      # nil means all of them.
      def axes_in(axes, rank)
        return [*0...rank] if axes.nil?

        known_integers(axes, "axis").map { |axis| axis_in(axis, rank) }
      end

      # Yields x with `axis` swapped for the last one, and swaps the result back.
      def along_last_axis(x, axis)
        return yield x if axis.eql?(-1) && x.num_dims != 0

        order = [*0...rank_of(x)]
        axis = axis_in(axis, order.size)
        order[axis] = order.last
        order[-1] = axis
        order == order.sort ? yield(x) : op(:Transpose, yield(op(:Transpose, x, order)), order)
      end

      # A matrix that keeps the last axis.
      def as_rows(x)
        return x if x.num_dims == 2

        *outer, last = dims(ranked(x, 1.., "the input"))
        op(:Reshape, x, [product(outer), last])
      end

      # Returns the tensor, having checked its rank where that is known.
      def ranked(value, ranks, name)
        x = tensor(value)
        rank = x.shape&.size
        return x if rank.nil? || rank == ranks || (ranks.is_a?(Range) && ranks.cover?(rank))

        invalid!("#{name} must have rank #{ranks_in_words(ranks)}, got shape #{x.shape}")
      end

      def ranks_in_words(ranks)
        return ranks unless ranks.is_a?(Range)

        ranks.end ? "#{ranks.begin} to #{ranks.end}" : "#{ranks.begin} or more"
      end

      def same_shape!(x, y, names)
        return if Shapes.compatible?(x.shape, y.shape)

        invalid!("#{names} must have the same shape, got #{x.shape} and #{y.shape}")
      end

      # One of `choices`, from a Symbol or a String in either case.
      def option(value, name, *choices)
        if value in String | Symbol
          found = choices.find { |choice| choice.to_s.casecmp?(value.to_s) }
          return found if found
        end
        listed = choices.map(&:inspect).join(", ")
        invalid!("#{name} must be one of #{listed}, got #{brief(value)}")
      end

      # Raises now if the condition is known, and else when the graph runs.
      def check(condition, message)
        condition = op(:All, condition, [*0...rank_of(condition)]) if condition.is_a?(Tensor)
        holds = known(condition)
        return op(:Assert, condition, [message]) if holds.nil?

        holds || invalid!(message)
      end

      # Refuses whichever of these options of Python's is switched on.
      def unsupported!(options)
        name, = options.find { |_, value| value }
        raise UnimplementedError, "the option #{name}: is not implemented" if name
      end

      # A value for an error message, without its contents if those could be long.
      def brief(value)
        return "an Array of #{value.size}" if value.is_a?(Array)

        value.is_a?(Hash) ? "a Hash of #{value.size}" : value.inspect[0, 80]
      end

      def invalid!(message) = raise(InvalidArgumentError, message)
    end
  end
end
