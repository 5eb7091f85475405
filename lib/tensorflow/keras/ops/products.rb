# frozen_string_literal: true

module TensorFlow
  module Keras
    # Sums of products.
    module Ops
      class << self
        # The matrix product over the last two axes. A vector counts as a row on the left and as a
        # column on the right, and that axis is left out of the result.
        #
        # @example
        #   Tf::Keras::Ops.matmul([[1, 2], [3, 4]], [1, 10]) # => [21, 43]
        def matmul(x1, x2)
          x1, x2 = promoted_tensors(x1, x2)
          return dot(x1, x2) if x1.num_dims == 1 || x2.num_dims == 1

          x1.dtype == :int8 ? Linalg.matmul(widened(x1), widened(x2)) : Linalg.matmul(x1, x2)
        end

        # Sums products over the last axis of x1 and the last but one of x2, or its only one.
        def dot(x1, x2)
          x1, x2 = promoted_tensors(x1, x2)
          return x1 * x2 if rank_of(x1).zero? || rank_of(x2).zero?

          Tf.tensordot(x1, x2, [[-1], [rank_of(x2) == 1 ? -1 : -2]])
        end

        # Sums products over `axes:`: a count of x1's last and x2's first, or a list for each.
        def tensordot(x1, x2, axes: 2) = Tf.tensordot(*promoted_tensors(x1, x2), axes)

        # Sums products as the subscripts say, in Einstein's notation.
        #
        # @example
        #   Tf::Keras::Ops.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 10]) # => [21, 43]
        def einsum(subscripts, *operands) = Tf.einsum(subscripts, *promoted_tensors(*operands))
      end
    end
  end
end
