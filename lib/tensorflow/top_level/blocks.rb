# frozen_string_literal: true

# Moving blocks of space into the batch, and back.
module TensorFlow
  class << self
    # Cuts the spatial axes into blocks, and makes each position in a block its own batch entry.
    #
    # `input` has a batch axis, then one spatial axis for each size in `block_shape`, then any
    # others. `paddings` has a pair for each spatial axis: how many zeros to put before and after
    # it, so that its block divides it. The batch grows by the product of `block_shape`.
    #
    # @example
    #   Tf.space_to_batch([[1, 2, 3]], [2], [[0, 1]]) # => [[1, 3], [2, 0]]
    def space_to_batch(input, block_shape, paddings)
      op(:SpaceToBatchND, input, block_shape, paddings)
    end

    # Another name for `space_to_batch`.
    def space_to_batch_nd(input, block_shape, paddings)
      op(:SpaceToBatchND, input, block_shape, paddings)
    end

    # Undoes `space_to_batch`, weaving batch entries back into the spatial axes.
    #
    # `crops` has a pair for each spatial axis: how much to cut from its start and its end. A single
    # Integer as `block_shape` means a square block over two axes.
    #
    # @example
    #   Tf.batch_to_space([[1, 3], [2, 0]], [2], [[0, 1]]) # => [[1, 2, 3]]
    def batch_to_space(input, block_shape, crops)
      block_shape = [block_shape, block_shape] if block_shape.is_a?(Integer)
      op(:BatchToSpaceND, input, block_shape, crops)
    end

    # Returns the `paddings` for `space_to_batch` that let each block divide its axis, and the
    # `crops` for `batch_to_space` that remove what was added.
    #
    # `input_shape` has only the spatial sizes. `base_paddings:` is padding that you want anyway:
    # it is part of the paddings, and is not cropped.
    #
    # @example
    #   paddings, crops = Tf.required_space_to_batch_paddings([3], [2], base_paddings: [[2, 0]])
    #   paddings # => [[2, 1]]
    #   crops    # => [[0, 1]]
    def required_space_to_batch_paddings(input_shape, block_shape, base_paddings: nil)
      sizes = ranked(tensor(input_shape, :int32), 1, "each shape")
      blocks = ranked(tensor(block_shape, :int32), 1, "each shape")
      none = zeros_like(sizes)
      before = after = none
      before, after = unstack(tensor(base_paddings, :int32), num: 2, axis: 1) if base_paddings
      extra = -(sizes + before + after) % blocks
      [stack([before, after + extra], axis: 1), stack([none, extra], axis: 1)]
    end

    # Slides a window over volumes of shape `[batch, planes, rows, columns, channels]`, and gives
    # the contents of each window, flattened, in place of the channels.
    #
    # `ksizes` is the window and `strides` its step, each as `[1, planes, rows, columns, 1]`.
    # `padding` is `"VALID"` to stay inside the volume, or `"SAME"` to pad it with zeros.
    #
    # @example
    #   volumes = Tf.ones([1, 3, 3, 3, 1])
    #   patches = Tf.extract_volume_patches(volumes, [1, 2, 2, 2, 1], [1, 1, 1, 1, 1], "VALID")
    #   patches.shape # => [1, 2, 2, 2, 8]
    def extract_volume_patches(input, ksizes, strides, padding)
      op(:ExtractVolumePatches, input, ksizes:, strides:, padding:)
    end
  end
end
