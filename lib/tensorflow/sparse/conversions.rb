# frozen_string_literal: true

module TensorFlow
  # Between sparse tensors and dense ones.
  module Sparse
    class << self
      # A dense tensor, with `default_value:` where the sparse one holds nothing, or else zeros or
      # empty strings. The indices must be in row-major order and without repeats, unless
      # `validate_indices:` is false.
      #
      # @example
      #   Tf::Sparse.to_dense(Tf::SparseTensor.new([[1]], [5], [3]), default_value: -1)
      #   # => [-1, 5, -1]
      def to_dense(sp_input, default_value: nil, validate_indices: true)
        indices, values, dense_shape = sparse(sp_input).components
        default_value = Tf.zeros([], dtype: values.dtype) if default_value.nil?
        dense = op(:SparseToDense, indices, dense_shape, values, default_value, validate_indices:)
        Dispatch::Shapes.enforce(sp_input.shape, dense)
      end

      # A sparse tensor of the elements that are not zero, false or the empty string.
      #
      # @example
      #   Tf::Sparse.from_dense([[0, 5], [7, 0]]).indices # => [[0, 1], [1, 0]]
      def from_dense(tensor)
        dense = ranked(tensor, 1.., "tensor")
        indices = op(:Where, dense.ne(Tf.zeros([], dtype: dense.dtype)))
        parts = [indices, Tf.gather_nd(dense, indices), Tf.shape(dense, out_type: :int64)]
        SparseTensor.assemble(parts, dense.shape)
      end

      # The same sparse tensor with its indices in row-major order.
      #
      # @example
      #   Tf::Sparse.reorder(Tf::SparseTensor.new([[2], [0]], [5, 7], [3])).values # => [7, 5]
      def reorder(sp_input)
        indices, values, dense_shape = sparse(sp_input).components
        # The op sorts positions, so that the values go through one that has a gradient.
        sorted, order = op(:SparseReorder, indices, Tf.range(Tf.size(values)), dense_shape)
        sp_input.with_components([sorted, Tf.gather(values, order), dense_shape])
      end

      # The product of two matrices, of which either one is sparse. It is dense. `adjoint_a:` and
      # `adjoint_b:` take the conjugate transpose of that matrix first.
      #
      # @example
      #   sparse = Tf::Sparse.from_dense([[0.0, 2.0], [0.0, 0.0]])
      #   Tf::Sparse.sparse_dense_matmul(sparse, [[1], [3]]) # => [[6.0], [0.0]]
      def sparse_dense_matmul(sp_a, b, adjoint_a: false, adjoint_b: false)
        if b.is_a?(SparseTensor) && !sp_a.is_a?(SparseTensor)
          flipped = sparse_dense_matmul(b, sp_a, adjoint_a: !adjoint_b, adjoint_b: !adjoint_a)
          return Linalg.adjoint(flipped)
        end

        dense = tensor(b, sparse(sp_a).dtype)
        product = op(:SparseTensorDenseMatMul, *sp_a.components, dense, adjoint_a:, adjoint_b:)
        Dispatch::Shapes.enforce([sp_a.shape&.at(adjoint_a ? 1 : 0), nil], product)
      end

      private

      def sparse(value)
        return value if value.is_a?(SparseTensor)

        invalid!("expected a SparseTensor, got #{value.class}")
      end
    end
  end
end
