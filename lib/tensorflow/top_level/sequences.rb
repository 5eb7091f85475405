# frozen_string_literal: true

# Evenly spaced numbers, and grids of them.
module TensorFlow
  class << self
    # A vector that counts from `start` in steps of `delta`, and stops before `limit`. Given one
    # number, it counts from 0 to before that.
    #
    # Without `dtype:`, it has the widest dtype of the three. A step that leads away from the limit
    # raises.
    #
    # @example
    #   Tf.range(3)          # => [0, 1, 2]
    #   Tf.range(5, 0, -2)   # => [5, 3, 1]
    #   Tf.range(0, 1, 0.25) # => [0.0, 0.25, 0.5, 0.75]
    #   Tf.range(3, 1)       # raises Tf::InvalidArgumentError
    def range(start, limit: nil, delta: 1, dtype: nil)
      bounds = limit.nil? ? [0, start, delta] : [start, limit, delta]
      dtype = Native.dtype(dtype || widest_dtype(bounds))
      op(:Range, *bounds.map { |bound| as_dtype(bound, dtype) })
    end

    # `num` evenly spaced values from `start` to `stop`, both included. Integer bounds give
    # `:double`.
    #
    # The bounds may be tensors, which broadcast. The values then run along a new axis, at `axis:`.
    #
    # @example
    #   Tf.linspace(0.0, 1.0, 3)         # => [0.0, 0.5, 1.0]
    #   Tf.linspace([0, 10], [2, 30], 3) # => [[0.0, 10.0], [1.0, 20.0], [2.0, 30.0]]
    def linspace(start, stop, num, axis: 0)
      start, stop = unify(start, stop).map { |x| integer?(x) ? cast(x, :double) : x }
      check(tensor(num) >= 0, "num must not be negative")
      span = stop - start
      rank = rank_of(span) + 1
      axis = axis_in(axis, rank)
      steps = lay_along_axis(range(num), num, axis, rank)
      start, stop, span = [start, stop, span].map do |x|
        expand_dims(broadcast_to(x, shape_of(span)), axis)
      end
      last = greater_of(num - 1, 1)
      # Rounding could miss `stop`, so the last value is not computed.
      where(steps.eq(last), stop, start + (span / cast(last, span.dtype) * cast(steps, span.dtype)))
    end

    # The coordinates of every point on a grid. For each vector it gives one tensor in the shape of
    # the whole grid, in an Array.
    #
    # With `indexing: "ij"`, each vector runs along the axis of its own position. The default,
    # `"xy"`, swaps the first two, so that x changes from column to column, and y from row to row.
    #
    # @example
    #   x, y = Tf.meshgrid([1, 2, 3], [4, 5])
    #   x # => [[1, 2, 3], [1, 2, 3]]
    #   y # => [[4, 4, 4], [5, 5, 5]]
    def meshgrid(*args, indexing: "xy")
      axes = args.each_index.to_a
      axes[0, 2] = [1, 0] if option(indexing, "indexing", "xy", "ij") == "xy" && args.size > 1
      vectors = args.map { |vector| reshape(vector, [-1]) }
      shape = vectors.values_at(*axes).map { |vector| dims(vector).first }
      vectors.zip(axes).map do |vector, axis|
        broadcast_to(lay_along_axis(vector, shape[axis], axis, shape.size), shape)
      end
    end

    private

    def widest_dtype(values)
      narrowest_first = %i[int32 int64 half bfloat16 float double]
      dtypes = values.map { |value| tensor(value).dtype }
      dtypes.max_by { |dtype| narrowest_first.index(dtype) || -1 }
    end

    # Gives the vector this rank, with size 1 in every other axis, so that it broadcasts.
    def lay_along_axis(vector, length, axis, rank)
      shape = Array.new(rank, 1)
      shape[axis] = length
      reshape(vector, shape)
    end
  end
end
