# frozen_string_literal: true

# Reading and changing shapes.
module TensorFlow
  class << self
    # The shape as a vector, of `:int32` unless `out_type:` is `:int64`. In a trace it gives the
    # real sizes of each run, where `Tensor#shape` has nil for those that are not known yet.
    #
    # @example
    #   Tf.shape([[1, 2, 3]]) # => [1, 3]
    def shape(input, out_type: nil) = op(:Shape, input, out_type:)

    # An Array with the `shape` of each tensor in an Array. They must have one dtype.
    #
    # @example
    #   Tf.shape_n([[1, 2], [[3]]]) # => [[2], [1, 1]]
    def shape_n(input, out_type: :int32) = op(:ShapeN, input, out_type:)

    # The number of elements as a scalar, of `:int32` unless `out_type:` is `:int64`. By contrast,
    # `Tensor#size` counts only the rows.
    #
    # @example
    #   Tf.size([[1, 2, 3], [4, 5, 6]]) # => 6
    def size(input, out_type: nil) = op(:Size, input, out_type:)

    # The number of axes, as an `:int32` scalar.
    #
    # @example
    #   Tf.rank([[1, 2, 3]]) # => 2
    def rank(input) = op(:Rank, input)

    # `x`, checked against a shape in which nil allows any size. In a trace, the result is known to
    # have that shape, and the check is made on each run.
    #
    # @example
    #   Tf.ensure_shape([[1, 2]], [nil, 2]) # => [[1, 2]]
    #   Tf.ensure_shape([[1, 2]], [nil, 3]) # raises Tf::InvalidArgumentError
    def ensure_shape(x, shape) = op(:EnsureShape, x, shape:)

    # The same elements, in the same row-major order, in another shape. One size may be -1, for
    # whatever is left.
    #
    # @example
    #   Tf.reshape([1, 2, 3, 4, 5, 6], [2, -1]) # => [[1, 2, 3], [4, 5, 6]]
    def reshape(tensor, shape) = op(:Reshape, tensor, shape)

    # The same elements with a new axis of size 1, at position `axis` of the result.
    #
    # @example
    #   Tf.expand_dims([1, 2], 0)  # => [[1, 2]]
    #   Tf.expand_dims([1, 2], -1) # => [[1], [2]]
    def expand_dims(input, axis) = op(:ExpandDims, input, axis)

    # The same elements without the axes of size 1. `axis:` names one or several to drop, and raises
    # if they have another size.
    #
    # @example
    #   Tf.squeeze([[[1], [2]]])          # => [1, 2]
    #   Tf.squeeze([[[1], [2]]], axis: 0) # => [[1], [2]]
    def squeeze(input, axis: nil)
      op(:Squeeze, input, squeeze_dims: axis && known_integers(axis, "axis"))
    end

    # `input` repeated to fill a shape, as an operator would broadcast it: the shapes line up at
    # their ends, and an axis that is missing or of size 1 is stretched.
    #
    # @example
    #   Tf.broadcast_to([1, 2], [2, 2]) # => [[1, 2], [1, 2]]
    def broadcast_to(input, shape) = op(:BroadcastTo, input, shape)

    # The shape that tensors of these two shapes broadcast to, as a vector.
    #
    # @example
    #   Tf.broadcast_dynamic_shape([5, 1], [3]) # => [5, 3]
    def broadcast_dynamic_shape(shape_x, shape_y) = op(:BroadcastArgs, shape_x, shape_y)

    # Turns indices into a flattened tensor into coordinates in the shape `dims`. The result has a
    # row for each axis, and a column for each index.
    #
    # @example
    #   Tf.unravel_index([1, 5], [2, 3]) # => [[0, 1], [1, 2]]
    def unravel_index(indices, dims) = op(:UnravelIndex, indices, dims)
  end
end
