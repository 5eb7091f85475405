# frozen_string_literal: true

module TensorFlow
  # The LU factorisation, and the functions that take its result.
  module Linalg
    Lu = results(:lu, :p)
    private_constant :Lu

    class << self
      # Factors each square matrix, with its rows reordered, into a lower and an upper triangle.
      # Returns an Array of two tensors, with the readers `lu` and `p`. A singular matrix raises,
      # and there is no gradient.
      #
      # `lu` holds both triangles, without the lower one's diagonal of ones. Row `i` of their
      # product is row `p[i]` of the input. `output_idx_type:` is the dtype of `p`.
      #
      # @example
      #   factors = Tf::Linalg.lu([[1.0, 3.0], [2.0, 4.0]])
      #   factors.lu # => [[2.0, 4.0], [0.5, 1.0]]
      #   factors.p # => [1, 0]
      def lu(input, output_idx_type: :int32) = Lu.new(op(:Lu, input, output_idx_type:))

      # rubocop:disable Lint/UnusedMethodArgument

      # The matrices that `lu` factored, from its two results. Shapes are checked whatever
      # `validate_args:` says.
      #
      # @example
      #   factors = Tf::Linalg.lu([[1.0, 3.0], [2.0, 4.0]])
      #   Tf::Linalg.lu_reconstruct(*factors) # => [[1.0, 3.0], [2.0, 4.0]]
      def lu_reconstruct(lower_upper, perm, validate_args: false)
        lower, upper = lu_triangles(lower_upper, perm)
        permute_rows(matmul(lower, upper), Tf.argsort(perm))
      end

      # Like `solve`, from the two results of `lu`, so that one factorisation serves many calls.
      # Shapes are checked whatever `validate_args:` says.
      #
      # @example
      #   factors = Tf::Linalg.lu([[1.0, 3.0], [2.0, 4.0]])
      #   Tf::Linalg.lu_solve(*factors, [[7.0], [10.0]]) # => [[1.0], [2.0]]
      def lu_solve(lower_upper, perm, rhs, validate_args: false)
        lower, upper = lu_triangles(lower_upper, perm)
        rhs = ranked(tensor(rhs, lower.dtype), 2.., "rhs")
        halfway = triangular_solve(lower, permute_rows(rhs, perm))
        triangular_solve(upper, halfway, lower: false)
      end

      # rubocop:enable Lint/UnusedMethodArgument

      # Like `inv`, from the two results of `lu`. Shapes are checked whatever `validate_args:` says.
      #
      # @example
      #   factors = Tf::Linalg.lu([[1.0, 3.0], [2.0, 4.0]])
      #   Tf::Linalg.lu_matrix_inverse(*factors) # => [[-2.0, 1.5], [1.0, -0.5]]
      def lu_matrix_inverse(lower_upper, perm, validate_args: false)
        packed = ranked(inexact(lower_upper), 2.., "lower_upper")
        identity = band_part(Tf.ones_like(packed), 0, 0)
        lu_solve(packed, perm, identity, validate_args:)
      end

      private

      def lu_triangles(lower_upper, perm)
        packed = ranked(inexact(lower_upper), 2.., "lower_upper")
        perm_shape = tensor(perm).shape
        unless Dispatch::Shapes.compatible?(packed.shape&.slice(..-2), perm_shape)
          invalid!("perm's shape #{perm_shape} does not suit #{packed.shape}")
        end
        lower = set_diag(band_part(packed, -1, 0), Tf.ones_like(diag_part(packed)))
        upper = band_part(packed, 0, -1)
        [lower, upper]
      end

      # The batch axes of the matrices and of the permutations broadcast.
      def permute_rows(matrix, perm)
        batch = Tf.broadcast_dynamic_shape(dims(matrix)[..-3], dims(tensor(perm))[..-2])
        matrix = Tf.broadcast_to(matrix, Tf.concat([batch, dims(matrix).last(2)], 0))
        perm = Tf.broadcast_to(perm, dims(matrix)[..-2])
        Tf.gather(matrix, perm, batch_dims: rank_of(matrix) - 2)
      end
    end
  end
end
