# frozen_string_literal: true

# Selecting elements.
module TensorFlow
  class << self
    # A block of a tensor. For each axis, `begin_` says where it starts and `size` how long it is,
    # with -1 for all the rest. By name, the first two are `input:` and `begin:`.
    #
    # @example
    #   Tf.slice([[1, 2, 3], [4, 5, 6]], [0, 1], [1, -1]) # => [[2, 3]]
    def slice(input_, begin_, size) = op(:Slice, input_, begin_, size)

    # For each axis, the elements from `begin_` to before `end_`, in steps of `strides:`. By name,
    # the first three are `input:`, `begin:` and `end:`. `Tensor#[]` is the easier way to say it.
    #
    # Bit `i` of a mask changes the meaning of entry `i` of those lists:
    #
    # - `begin_mask:` and `end_mask:` ignore that bound, and go as far as the axis does
    # - `ellipsis_mask:` stands for all the axes that the other entries leave
    # - `new_axis_mask:` adds an axis of size 1
    # - `shrink_axis_mask:` takes the one element at `begin_`, and drops the axis
    #
    # @example
    #   Tf.strided_slice([0, 1, 2, 3, 4], [0], [4], strides: [2]) # => [0, 2]
    #   Tf.strided_slice([0, 1, 2, 3, 4], [3], [0], end_mask: 1)  # => [3, 4]
    def strided_slice(input_, begin_, end_, strides: nil, begin_mask: 0, end_mask: 0,
                      ellipsis_mask: 0, new_axis_mask: 0, shrink_axis_mask: 0)
      strides ||= ones_like(unify(begin_, end_).first)
      op(:StridedSlice, input_, begin_, end_, strides,
         begin_mask:, end_mask:, ellipsis_mask:, new_axis_mask:, shrink_axis_mask:)
    end

    # rubocop:disable Lint/UnusedMethodArgument

    # The slices of `params` at `indices` along an axis. In the result, the shape of `indices` takes
    # the place of that axis.
    #
    # The first `batch_dims:` axes are a batch that both tensors share, in which each entry has its
    # own indices. `axis:` is by default the first one after those. On the CPU an index that is
    # negative or too large always raises, so `validate_indices:` changes nothing.
    #
    # @example
    #   table = Tf.constant([[1, 2], [3, 4]])
    #   Tf.gather(table, [1, 1, 0])             # => [[3, 4], [3, 4], [1, 2]]
    #   Tf.gather(table, 0, axis: 1)            # => [1, 3]
    #   Tf.gather(table, [1, 0], batch_dims: 1) # => [2, 3]
    def gather(params, indices, validate_indices: nil, axis: nil, batch_dims: 0)
      op(:GatherV2, params, indices, axis || batch_dims, batch_dims:)
    end
    # rubocop:enable Lint/UnusedMethodArgument

    # Picks from `params` by coordinates. Each vector along the last axis of `indices` names an
    # element, or a whole slice if it is shorter than the rank.
    #
    # The first `batch_dims:` axes are a batch that both tensors share, and the coordinates leave
    # them out. On the CPU an index out of range raises, unless `bad_indices_policy:` is `"IGNORE"`,
    # which gives zeros for it.
    #
    # @example
    #   Tf.gather_nd([[1, 2], [3, 4]], [[0, 1], [1, 0]]) # => [2, 3]
    #   Tf.gather_nd([[1, 2], [3, 4]], [[1]])            # => [[3, 4]]
    def gather_nd(params, indices, batch_dims: 0, bad_indices_policy: "")
      indices = with_batch_indices(params, indices, batch_dims) unless batch_dims.eql?(0)
      op(:GatherNd, params, indices, bad_indices_policy: bad_indices_policy.to_s.upcase)
    end

    # The parts of `tensor` where a bool mask is true.
    #
    # The mask's shape must match that of the tensor from `axis:` on, by default from the first.
    # The axes that it covers become one, with an entry for each true.
    #
    # @example
    #   table = Tf.constant([[1, 2], [3, 4]])
    #   Tf.boolean_mask(table, [false, true]) # => [[3, 4]]
    #   Tf.boolean_mask(table, table > 1)     # => [2, 3, 4]
    def boolean_mask(tensor, mask, axis: nil)
      source = tensor(tensor)
      mask = ranked(mask, 1.., "mask")
      axis = axis_in(axis || 0, rank_of(source))
      covered = axis...(axis + rank_of(mask))
      unless Dispatch::Shapes.compatible?(source.shape[covered], mask.shape)
        invalid!("a mask of shape #{mask.shape} does not match shape #{source.shape} " \
                 "from axis #{axis}")
      end
      merged_shape = dims(source).dup
      merged_shape[covered] = product(dims(mask))
      merged = reshape(source, merged_shape)
      chosen = reshape(where(reshape(mask, [-1])), [-1])
      gather(merged, chosen, axis:)
    end

    # Takes each element from `x` where `condition` is true, and from `y` where it is false. All
    # three broadcast.
    #
    # Without `x` and `y`, it gives the coordinates of the elements that are true or not zero, as an
    # `:int64` matrix with a row for each.
    #
    # @example
    #   Tf.where([true, false, true], [1, 2, 3], 0) # => [1, 0, 3]
    #   Tf.where([true, false, true])               # => [[0], [2]]
    def where(condition, x: nil, y: nil)
      return op(:Where, condition) if x.nil? && y.nil?

      invalid!("where takes both x and y, or neither") if x.nil? || y.nil?
      op(:SelectV2, condition, x, y)
    end

    private

    # Prefixes each index with its own position along the batch axes.
    def with_batch_indices(params, indices, batch_dims)
      params = tensor(params)
      indices = tensor(indices)
      batch = 0...axis_in(batch_dims, [rank_of(params), rank_of(indices)].min)
      unless Dispatch::Shapes.compatible?(params.shape[batch], indices.shape[batch])
        invalid!("the batch dimensions of #{params.shape} and #{indices.shape} differ")
      end
      shape = dims(indices)[..-2] + [1]
      positions = batch.map do |axis|
        steps = cast(range(shape[axis]), indices.dtype)
        broadcast_to(lay_along_axis(steps, shape[axis], axis, shape.size), shape)
      end
      concat([*positions, indices], -1)
    end
  end
end
