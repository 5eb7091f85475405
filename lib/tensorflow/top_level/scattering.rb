# frozen_string_literal: true

# Writing elements at given indices, into a new tensor.
module TensorFlow
  class << self
    # A tensor of `shape` that has `updates` at `indices`, and zeros elsewhere. Updates at the same
    # index add up.
    #
    # Each vector along the last axis of `indices` names an element, or a whole slice if it is
    # shorter than `shape`. On the CPU an index out of range raises, unless `bad_indices_policy:` is
    # `"IGNORE"`, which skips it.
    #
    # @example
    #   Tf.scatter_nd([[0], [2], [2]], [1, 10, 20], [4]) # => [1, 0, 30, 0]
    #   Tf.scatter_nd([[1]], [[5, 6]], [2, 2])           # => [[0, 0], [5, 6]]
    def scatter_nd(indices, updates, shape, bad_indices_policy: "")
      scatter(:ScatterNd, indices, updates, shape, bad_indices_policy)
    end

    # A copy of `tensor` in which `updates` replace what was at `indices`. A tensor has no `[]=`,
    # and this takes its place. The indices are as for `scatter_nd`.
    #
    # @example
    #   Tf.tensor_scatter_nd_update([[1, 2], [3, 4]], [[0, 1]], [9]) # => [[1, 9], [3, 4]]
    def tensor_scatter_nd_update(tensor, indices, updates)
      op(:TensorScatterUpdate, tensor, indices, updates)
    end

    # A copy of `tensor` with `updates` added at `indices`. The indices and `bad_indices_policy:`
    # are as for `scatter_nd`.
    #
    # @example
    #   Tf.tensor_scatter_nd_add([1, 1, 1], [[0], [0]], [10, 20]) # => [31, 1, 1]
    def tensor_scatter_nd_add(tensor, indices, updates, bad_indices_policy: "")
      scatter(:TensorScatterAdd, tensor, indices, updates, bad_indices_policy)
    end

    # A copy of `tensor` with `updates` subtracted at `indices`. The indices and
    # `bad_indices_policy:` are as for `scatter_nd`.
    #
    # @example
    #   Tf.tensor_scatter_nd_sub([5, 5, 5], [[2]], [1]) # => [5, 5, 4]
    def tensor_scatter_nd_sub(tensor, indices, updates, bad_indices_policy: "")
      scatter(:TensorScatterSub, tensor, indices, updates, bad_indices_policy)
    end

    # A copy of `tensor` that has, at `indices`, the greater of its own element and the update. The
    # indices and `bad_indices_policy:` are as for `scatter_nd`.
    #
    # @example
    #   Tf.tensor_scatter_nd_max([5, 5, 5], [[0], [1]], [9, 1]) # => [9, 5, 5]
    def tensor_scatter_nd_max(tensor, indices, updates, bad_indices_policy: "")
      scatter(:TensorScatterMax, tensor, indices, updates, bad_indices_policy)
    end

    # A copy of `tensor` that has, at `indices`, the lesser of its own element and the update. The
    # indices and `bad_indices_policy:` are as for `scatter_nd`.
    #
    # @example
    #   Tf.tensor_scatter_nd_min([5, 5, 5], [[0], [1]], [9, 1]) # => [5, 1, 5]
    def tensor_scatter_nd_min(tensor, indices, updates, bad_indices_policy: "")
      scatter(:TensorScatterMin, tensor, indices, updates, bad_indices_policy)
    end

    private

    def scatter(type, *inputs, policy) = op(type, *inputs, bad_indices_policy: policy.to_s.upcase)
  end
end
