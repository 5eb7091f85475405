# frozen_string_literal: true

module TensorFlow
  # Linear systems.
  module Linalg
    class << self
      # The inverse of each square matrix, or with `adjoint:` that of its conjugate transpose. A
      # singular matrix raises, but one that is nearly so gives large, inexact numbers.
      #
      # @example
      #   Tf::Linalg.inv([[1, 3], [2, 4]]) # => [[-2.0, 1.5], [1.0, -0.5]]
      #   Tf::Linalg.inv([[1, 2], [2, 4]]) # raises Tf::InvalidArgumentError
      def inv(input, adjoint: false) = op(:MatrixInverse, input, adjoint:)

      # The `x` for which `matrix` times `x` is `rhs`. `matrix` is `[..., n, n]`. `rhs` and the
      # result are `[..., n, k]`, with a column for each system. `adjoint:` uses the conjugate
      # transpose of the matrix. A singular matrix raises.
      #
      # @example
      #   Tf::Linalg.solve([[1, 3], [2, 4]], [[7], [10]]) # => [[1.0], [2.0]]
      def solve(matrix, rhs, adjoint: false) = op(:MatrixSolve, matrix, rhs, adjoint:)

      # Like `solve`, and faster, for a triangular matrix. It reads only the lower triangle, or with
      # `lower: false` only the upper one.
      #
      # @example
      #   Tf::Linalg.triangular_solve([[2, 0], [1, 1]], [[4], [5]]) # => [[2.0], [3.0]]
      def triangular_solve(matrix, rhs, lower: true, adjoint: false)
        op(:MatrixTriangularSolve, matrix, rhs, lower:, adjoint:)
      end

      # Like `triangular_solve`, for a matrix that is given by its diagonals alone. It has no
      # gradient.
      #
      # `bands` is `[..., diagonals, n]`, highest diagonal first. One below the main diagonal is
      # padded at its start, and one above it at its end.
      #
      # @example
      #   bands = [[2, 1], [0, 1]] # The matrix [[2, 0], [1, 1]].
      #   Tf::Linalg.banded_triangular_solve(bands, [[4], [5]]) # => [[2.0], [3.0]]
      def banded_triangular_solve(bands, rhs, lower: true, adjoint: false)
        op(:BandedTriangularSolve, bands, rhs, lower:, adjoint:)
      end

      # Like `solve`, from the factor `chol` that `cholesky` gave for the matrix.
      #
      # @example
      #   chol = Tf::Linalg.cholesky([[4.0, 2.0], [2.0, 10.0]])
      #   Tf::Linalg.cholesky_solve(chol, [[8.0], [22.0]]) # => [[1.0], [2.0]]
      def cholesky_solve(chol, rhs)
        halfway = triangular_solve(chol, rhs)
        triangular_solve(chol, halfway, adjoint: true)
      end

      # The `x` that brings `matrix` times `x` closest to `rhs`, by least squares. `[..., m, n]` and
      # `[..., m, k]` give `[..., n, k]`. Among several such `x`, it is the shortest.
      #
      # With `fast:`, it solves the normal equations. That needs a matrix of full rank, or an
      # `l2_regularizer:` above 0, which is the weight of a penalty on the squares of `x`. Without
      # `fast:`, any rank will do, but the regulariser is ignored and there is no gradient.
      #
      # @example
      #   Tf::Linalg.lstsq([[1.0], [1.0]], [[2.0], [4.0]]) # => [[3.0]]
      #   Tf::Linalg.lstsq([[1.0], [1.0]], [[2.0], [4.0]], l2_regularizer: 1.0) # => [[2.0]]
      def lstsq(matrix, rhs, l2_regularizer: 0.0, fast: true)
        op(:MatrixSolveLs, matrix, rhs, as_dtype(l2_regularizer, :double), fast:)
      end
    end
  end
end
