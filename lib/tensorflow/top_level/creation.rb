# frozen_string_literal: true

# Making tensors.
module TensorFlow
  class << self
    # A tensor from Ruby values. `shape:` reshapes a list or repeats a scalar.
    def constant(value, dtype: nil, shape: nil, name: nil)
      result = tensor(value, dtype && Native.dtype(dtype))
      if shape
        owner = Dispatch::Scope.current.builder if result.is_a?(SymbolicTensor)
        result = Dispatch::Scope.with(builder: owner) { fit(result, shape) }
      end
      builder = Dispatch::Scope.current.builder or return result
      return builder.label([result], name).first if result.is_a?(SymbolicTensor) || tensor?(value)

      builder.constant(result, name)
    end

    # A tensor is returned as it is. `dtype_hint:` applies only where the value fits it.
    def convert_to_tensor(value, dtype: nil, dtype_hint: nil)
      return tensor(value, dtype) if dtype || dtype_hint.nil? || tensor?(value)

      hint = Native.dtype(dtype_hint)
      begin
        tensor(value, hint)
      rescue InvalidArgumentError
        tensor(value)
      end
    end

    def fill(dims, value) = op(:Fill, as_shape(dims), value)

    # int32 unless `dtype:` is given.
    def zeros(shape, dtype: :int32)
      dtype = Native.dtype(dtype)
      fill(shape, tensor(dtype == :string ? "" : 0, dtype))
    end

    # int32 unless `dtype:` is given.
    def ones(shape, dtype: :int32) = fill(shape, tensor(1, dtype))

    def zeros_like(input, dtype: nil)
      input = tensor(input)
      zeros(shape_of(input), dtype: dtype || input.dtype)
    end

    def ones_like(input, dtype: nil)
      input = tensor(input)
      ones(shape_of(input), dtype: dtype || input.dtype)
    end

    def eye(num_rows, num_columns: nil, batch_shape: nil, dtype: :float)
      shape = concat([tensor(batch_shape || [], :int32), tensor([num_rows, num_columns || num_rows], :int32)], 0)
      op(:MatrixBandPart, ones(shape, dtype:), 0, 0)
    end

    # `range(limit)`, `range(start, limit)` or `range(start, limit, delta)`.
    def range(start, limit: nil, delta: 1, dtype: nil)
      bounds = limit.nil? ? [0, start, delta] : [start, limit, delta]
      dtype ||= bounds.map { tensor(_1).dtype }.max_by { %i[int32 int64 half bfloat16 float double].index(_1) || -1 }
      op(:Range, *bounds.map { |bound| as_dtype(bound, Native.dtype(dtype)) })
    end

    def linspace(start, stop, num, axis: 0)
      start, stop = unify(start, stop).map { |bound| integer?(bound) ? cast(bound, :double) : bound }
      check(tensor(num) >= 0, "num must not be negative")
      span = stop - start
      rank = rank_of(span) + 1
      axis = axis_in(axis, rank)
      steps = reshape(range(num), Array.new(rank) { |at| at == axis ? num : 1 })
      start, stop, span = [start, stop, span].map { |x| expand_dims(broadcast_to(x, shape_of(span)), axis) }
      last = greater_of(num - 1, 1)
      where(steps.eq(last), stop, start + (span / cast(last, span.dtype) * cast(steps, span.dtype)))
    end

    def meshgrid(*args, indexing: "xy")
      axes = args.each_index.to_a
      axes[0, 2] = [1, 0] if option(indexing, "indexing", "xy", "ij") == "xy" && args.size > 1
      vectors = args.map { |vector| reshape(vector, [-1]) }
      shape = vectors.values_at(*axes).map { |vector| dims(vector).first }
      vectors.zip(axes).map do |vector, axis|
        broadcast_to(reshape(vector, shape.each_with_index.map { |size, at| at == axis ? size : 1 }), shape)
      end
    end

    def one_hot(indices, depth, on_value: nil, off_value: nil, axis: nil, dtype: nil)
      given = [on_value, off_value].compact
      dtype = Native.dtype(dtype || (given.empty? ? :float : unify(*given).first.dtype))
      on, off = [[on_value, 1], [off_value, 0]].map { |value, default| tensor(value.nil? ? default : value, dtype) }
      op(:OneHot, indices, depth, on, off, axis:)
    end

    def sequence_mask(lengths, maxlen: nil, dtype: :bool)
      lengths = tensor(lengths)
      maxlen = maxlen ? ranked(maxlen, 0, "maxlen") : maximum(reduce_max(lengths), 0)
      cast(range(maxlen) < cast(expand_dims(lengths, -1), maxlen.dtype), dtype)
    end

    # Seconds since the epoch, as a double.
    def timestamp = op(:Timestamp)

    private

    def as_shape(shape) = shape.is_a?(Integer) || (shape.is_a?(Tensor) && shape.shape == []) ? [shape] : shape

    def fit(values, shape)
      shape = as_shape(shape)
      values.element_count == 1 ? op(:Fill, shape, op(:Reshape, values, [])) : op(:Reshape, values, shape)
    end
  end
end
