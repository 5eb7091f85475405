# frozen_string_literal: true

module TensorFlow
  # Products, transposes and norms.
  module Linalg
    class << self
      # The matrix product: `[..., m, k]` times `[..., k, n]` gives `[..., m, n]`. The leading axes
      # broadcast. Both operands need rank 2 or more; `matvec` takes a vector.
      #
      # - `transpose_a:` and `transpose_b:` transpose that operand first, and `adjoint_a:` and
      #   `adjoint_b:` also conjugate it. An operand takes one of the two at most.
      # - `output_type:` is the result's dtype, such as `:int32` for int8 operands.
      # - `a_is_sparse:`, `b_is_sparse:`, `grad_a:` and `grad_b:` raise `UnimplementedError` if
      #   true.
      #
      # @example
      #   Tf::Linalg.matmul([[1, 2], [3, 4]], [[1], [10]]) # => [[21], [43]]
      #   Tf::Linalg.matmul([[1, 2]], [[3, 4]], transpose_b: true) # => [[11]]
      def matmul(a, b, transpose_a: false, transpose_b: false, adjoint_a: false, adjoint_b: false,
                 a_is_sparse: false, b_is_sparse: false, output_type: nil, grad_a: false,
                 grad_b: false)
        hinted = a_is_sparse || b_is_sparse || grad_a || grad_b
        unsupported!(a_is_sparse:, b_is_sparse:, grad_a:, grad_b:) if hinted
        refuse_transposed_adjoint(transpose_a, adjoint_a)
        refuse_transposed_adjoint(transpose_b, adjoint_b)
        a, b = unify(a, b)
        plain = a.num_dims == 2 && b.num_dims == 2 && !(adjoint_a || adjoint_b || output_type)
        return plain_matmul(a, b, transpose_a, transpose_b) if plain

        a, adj_x = as_adjoint(a, transpose_a, adjoint_a)
        b, adj_y = as_adjoint(b, transpose_b, adjoint_b)
        batch_matmul(a, b, output_type, adj_x:, adj_y:)
      end

      # A matrix times a vector: `[..., m, n]` times `[..., n]` gives `[..., m]`. The options are
      # those of `matmul`.
      #
      # @example
      #   Tf::Linalg.matvec([[1, 2], [3, 4]], [1, 10]) # => [21, 43]
      def matvec(a, b, transpose_a: false, adjoint_a: false, a_is_sparse: false, b_is_sparse: false)
        a, b = unify(a, b)
        column = Tf.expand_dims(b, -1)
        result = matmul(a, column, transpose_a:, adjoint_a:, a_is_sparse:, b_is_sparse:)
        Tf.squeeze(result, axis: -1)
      end

      # The cross product of vectors along the last axis. `a` and `b` need the same shape,
      # `[..., 3]`.
      #
      # @example
      #   Tf::Linalg.cross([1, 0, 0], [0, 1, 0]) # => [0, 0, 1]
      def cross(a, b) = op(:Cross, a, b)

      # Swaps the last two axes, and so transposes each matrix of a batch. `conjugate:` also
      # conjugates complex elements.
      #
      # @example
      #   Tf::Linalg.matrix_transpose([[[1, 2, 3]]]) # => [[[1], [2], [3]]]
      def matrix_transpose(a, conjugate: false)
        a = ranked(a, 2.., "a matrix")
        *batch_axes, row_axis, column_axis = *0...rank_of(a)
        Tf.transpose(a, perm: [*batch_axes, column_axis, row_axis], conjugate:)
      end

      # The conjugate transpose of each matrix.
      #
      # @example
      #   Tf::Linalg.adjoint([[1 + 2i, 3i]]) # => [[1 - 2i], [-3i]]
      def adjoint(matrix) = matrix_transpose(matrix, conjugate: true)

      # The Euclidean norm of all elements in an Array of float tensors, as one scalar. It passes
      # over nil, which a tape gives for a source without a gradient.
      #
      # @example
      #   Tf::Linalg.global_norm([[3.0], nil, [[4.0]]]) # => 5.0
      def global_norm(t_list)
        half_sums_of_squares = list(t_list, "t_list").compact.map { |t| op(:L2Loss, t) }
        Math.sqrt(Math.add_n(half_sums_of_squares) * 2)
      end

      # Divides a tensor by its norm, and returns the quotient and the norm. `ord:` and `axis:` are
      # those of `Tf.norm`. The norm keeps the tensor's rank, and a norm of 0 gives NaN.
      #
      # @example
      #   Tf::Linalg.normalize([3.0, 4.0]) # => [[0.6, 0.8], [5.0]]
      def normalize(tensor, ord: "euclidean", axis: nil)
        length = Tf.norm(tensor, ord:, axis:, keepdims: true)
        [inexact(tensor) / length, length]
      end

      private

      def refuse_transposed_adjoint(transpose, adjoint)
        invalid!("an operand cannot be both transposed and adjoint") if transpose && adjoint
      end

      def plain_matmul(a, b, transpose_a, transpose_b)
        return op(:MatMul, a, b) unless transpose_a || transpose_b

        op(:MatMul, a, b, transpose_a:, transpose_b:)
      end

      # The batched op only takes adjoints, and a transpose is the adjoint of the conjugate.
      def as_adjoint(x, transpose, adjoint) = [transpose ? Math.conj(x) : x, transpose || adjoint]

      def batch_matmul(a, b, output_type, adjoints)
        same_dtype = output_type.nil? || Native.dtype(output_type) == a.dtype
        return op(:BatchMatMulV2, a, b, adjoints) if same_dtype

        op(:BatchMatMulV3, a, b, Tout: output_type, **adjoints)
      end
    end
  end
end
