# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Support
      # Ranks, sizes and axes, some of which may be unknown until a graph runs.
      module Axes
        private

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
        def shape_of(x)
          shape = x.shape
          Shapes.known?(shape) ? shape : op(:Shape, x)
        end

        # Arithmetic on sizes, each of which is an Integer or a scalar tensor.
        def product(sizes) = sizes.reduce(1) { |result, size| result * size }
        def floor_div(x, y) = x.is_a?(Integer) && y.is_a?(Integer) ? x.div(y) : op(:FloorDiv, x, y)
        def lesser_of(x, y) = [x, y].all?(Numeric) ? [x, y].min : op(:Minimum, x, y)
        def greater_of(x, y) = [x, y].all?(Numeric) ? [x, y].max : op(:Maximum, x, y)

        # The axis as an index from 0, also where it was given from the end.
        def axis_in(axis, rank)
          axis = known_integer(axis, "axis")
          return axis % rank if (-rank...rank).cover?(axis)

          invalid!("axis #{axis} is out of range for rank #{rank}")
        end

        # As `axis_in`, for one axis or several. nil means every axis.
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

        # x as a matrix, with its last axis for the columns.
        def as_rows(x)
          return x if x.num_dims == 2

          *outer, last = dims(ranked(x, 1.., "the input"))
          op(:Reshape, x, [product(outer), last])
        end
      end
    end
  end
end
