# frozen_string_literal: true

# Selecting elements.
module TensorFlow
  define_ops "input_, begin_, size", slice: :Slice

  class << self
    def strided_slice(input_, begin_, end_, strides: nil, begin_mask: 0, end_mask: 0, ellipsis_mask: 0,
                      new_axis_mask: 0, shrink_axis_mask: 0)
      op(:StridedSlice, input_, begin_, end_, strides || ones_like(unify(begin_, end_).first),
         begin_mask:, end_mask:, ellipsis_mask:, new_axis_mask:, shrink_axis_mask:)
    end

    # Indices are always validated on the CPU, so `validate_indices:` changes nothing, as in Python.
    def gather(params, indices, validate_indices: nil, axis: nil, batch_dims: 0) # rubocop:disable Lint/UnusedMethodArgument
      op(:GatherV2, params, indices, axis || batch_dims, batch_dims:)
    end

    def gather_nd(params, indices, batch_dims: 0, bad_indices_policy: "")
      indices = with_batch_indices(tensor(params), tensor(indices), batch_dims) unless batch_dims.eql?(0)
      op(:GatherNd, params, indices, bad_indices_policy: bad_indices_policy.to_s.upcase)
    end

    def boolean_mask(tensor, mask, axis: nil)
      source = tensor(tensor)
      mask = ranked(mask, 1.., "mask")
      axis = axis_in(axis || 0, rank_of(source))
      covered = axis...(axis + rank_of(mask))
      unless Dispatch::Shapes.compatible?(source.shape[covered], mask.shape)
        invalid!("a mask of shape #{mask.shape} does not match shape #{source.shape} from axis #{axis}")
      end
      shape = dims(source).dup.tap { |sizes| sizes[covered] = product(dims(mask)) }
      gather(reshape(source, shape), reshape(where(reshape(mask, [-1])), [-1]), axis:)
    end

    # With x and y, picks from each; alone, gives the indices of the true elements.
    def where(condition, x: nil, y: nil)
      return op(:Where, condition) if x.nil? && y.nil?

      x.nil? || y.nil? ? invalid!("where takes both x and y, or neither") : op(:SelectV2, condition, x, y)
    end

    private

    # Prefixes each index with its own position along the batch axes.
    def with_batch_indices(params, indices, batch_dims)
      batch = 0...axis_in(batch_dims, [rank_of(params), rank_of(indices)].min)
      unless Dispatch::Shapes.compatible?(params.shape[batch], indices.shape[batch])
        invalid!("the batch dimensions of #{params.shape} and #{indices.shape} differ")
      end
      outer = dims(indices)[..-2] + [1]
      positions = batch.map do |axis|
        steps = cast(range(outer[axis]), indices.dtype)
        broadcast_to(reshape(steps, outer.each_with_index.map { |size, at| at == axis ? size : 1 }), outer)
      end
      concat([*positions, indices], -1)
    end
  end
end
