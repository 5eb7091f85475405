# frozen_string_literal: true

module TensorFlow
  # Products, transposes and norms.
  module Linalg
    define_ops "a, b", cross: :Cross

    class << self
      def matmul(a, b, transpose_a: false, transpose_b: false, adjoint_a: false, adjoint_b: false, a_is_sparse: false,
                 b_is_sparse: false, output_type: nil, grad_a: false, grad_b: false)
        unsupported!(a_is_sparse:, b_is_sparse:, grad_a:, grad_b:) if a_is_sparse || b_is_sparse || grad_a || grad_b
        refuse_both_flips(transpose_a, adjoint_a)
        refuse_both_flips(transpose_b, adjoint_b)
        a, b = unify(a, b)
        plain = a.num_dims == 2 && b.num_dims == 2 && !(adjoint_a || adjoint_b || output_type)
        return plain_matmul(a, b, transpose_a, transpose_b) if plain

        a, adj_x = as_adjoint(a, transpose_a, adjoint_a)
        b, adj_y = as_adjoint(b, transpose_b, adjoint_b)
        batch_matmul(a, b, output_type, adj_x:, adj_y:)
      end

      def matvec(a, b, transpose_a: false, adjoint_a: false, a_is_sparse: false, b_is_sparse: false)
        a, b = unify(a, b)
        Tf.squeeze(matmul(a, Tf.expand_dims(b, -1), transpose_a:, adjoint_a:, a_is_sparse:, b_is_sparse:), axis: -1)
      end

      def matrix_transpose(a, conjugate: false)
        a = ranked(a, 2.., "a matrix")
        last = rank_of(a) - 1
        Tf.transpose(a, perm: [*0...(last - 1), last, last - 1], conjugate:)
      end

      def adjoint(matrix) = matrix_transpose(matrix, conjugate: true)

      # nil entries are passed over.
      def global_norm(t_list)
        Math.sqrt(Math.add_n(list(t_list, "t_list").compact.map { |t| op(:L2Loss, t) }) * 2)
      end

      # Returns the normalised tensor and its norm.
      def normalize(tensor, ord: "euclidean", axis: nil)
        length = Tf.norm(tensor, ord:, axis:, keepdims: true)
        [inexact(tensor) / length, length]
      end

      private

      def refuse_both_flips(transpose, adjoint)
        invalid!("an operand cannot be both transposed and adjoint") if transpose && adjoint
      end

      def plain_matmul(a, b, transpose_a, transpose_b)
        transpose_a || transpose_b ? op(:MatMul, a, b, transpose_a:, transpose_b:) : op(:MatMul, a, b)
      end

      # The batched op only takes adjoints, and a transpose is the adjoint of the conjugate.
      def as_adjoint(x, transpose, adjoint) = [transpose ? Math.conj(x) : x, transpose || adjoint]

      def batch_matmul(a, b, output_type, adjoints)
        return op(:BatchMatMulV2, a, b, adjoints) if output_type.nil? || Native.dtype(output_type) == a.dtype

        op(:BatchMatMulV3, a, b, Tout: output_type, **adjoints)
      end
    end
  end
end
