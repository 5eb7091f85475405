# frozen_string_literal: true

# Moving blocks of space into the batch, and back.
module TensorFlow
  define_ops "input, block_shape, paddings", space_to_batch: :SpaceToBatchND, space_to_batch_nd: :SpaceToBatchND

  class << self
    def batch_to_space(input, block_shape, crops)
      op(:BatchToSpaceND, input, block_shape.is_a?(Integer) ? [block_shape] * 2 : block_shape, crops)
    end

    # Returns the paddings that make each dimension divisible by its block, and the crops that undo them.
    def required_space_to_batch_paddings(input_shape, block_shape, base_paddings: nil)
      sizes, blocks = [input_shape, block_shape].map { |vector| ranked(tensor(vector, :int32), 1, "each shape") }
      none = zeros_like(sizes)
      before, after = base_paddings ? unstack(tensor(base_paddings, :int32), num: 2, axis: 1) : [none, none]
      extra = -(sizes + before + after) % blocks
      [stack([before, after + extra], axis: 1), stack([none, extra], axis: 1)]
    end

    def extract_volume_patches(input, ksizes, strides, padding)
      op(:ExtractVolumePatches, input, ksizes:, strides:, padding:)
    end
  end
end
