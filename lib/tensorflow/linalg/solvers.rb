# frozen_string_literal: true

module TensorFlow
  # Linear systems.
  module Linalg
    class << self
      def inv(input, adjoint: false) = op(:MatrixInverse, input, adjoint:)
      def solve(matrix, rhs, adjoint: false) = op(:MatrixSolve, matrix, rhs, adjoint:)

      def triangular_solve(matrix, rhs, lower: true, adjoint: false)
        op(:MatrixTriangularSolve, matrix, rhs, lower:, adjoint:)
      end

      def banded_triangular_solve(bands, rhs, lower: true, adjoint: false)
        op(:BandedTriangularSolve, bands, rhs, lower:, adjoint:)
      end

      def cholesky_solve(chol, rhs) = triangular_solve(chol, triangular_solve(chol, rhs), adjoint: true)

      # `fast:` solves the normal equations; without it, rank-deficient systems work too, unregularised.
      def lstsq(matrix, rhs, l2_regularizer: 0.0, fast: true)
        op(:MatrixSolveLs, matrix, rhs, as_dtype(l2_regularizer, :double), fast:)
      end

      def lu_solve(lower_upper, perm, rhs, validate_args: false)
        lower, upper = lu_factors(lower_upper, perm, validate_args)
        rhs = permute_rows(ranked(tensor(rhs, lower.dtype), 2.., "rhs"), perm)
        triangular_solve(upper, triangular_solve(lower, rhs), lower: false)
      end

      def lu_matrix_inverse(lower_upper, perm, validate_args: false)
        packed = ranked(inexact(lower_upper), 2.., "lower_upper")
        lu_solve(packed, perm, band_part(Tf.ones_like(packed), 0, 0), validate_args:)
      end

      def tridiagonal_matmul(diagonals, rhs, diagonals_format: "compact")
        op(:TridiagonalMatMul, *Tf.split(compact_diagonals(diagonals, diagonals_format), 3, axis: -2), rhs)
      end

      def tridiagonal_solve(diagonals, rhs, diagonals_format: "compact", transpose_rhs: false, conjugate_rhs: false,
                            partial_pivoting: true, perturb_singular: false)
        diagonals, rhs = unify(compact_diagonals(diagonals, diagonals_format), rhs)
        rhs = Math.conj(rhs) if conjugate_rhs
        solver = ->(columns) { op(:TridiagonalSolve, diagonals, columns, partial_pivoting:, perturb_singular:) }
        return Tf.squeeze(solver.call(Tf.expand_dims(rhs, -1)), axis: -1) if rank_of(rhs) == rank_of(diagonals) - 1

        solver.call(transpose_rhs ? matrix_transpose(rhs) : rhs)
      end

      private

      # The upper, main and lower diagonals, stacked on the last axis but one.
      def compact_diagonals(diagonals, format)
        case option(format, "diagonals_format", "compact", "sequence", "matrix")
        when "compact" then inexact(diagonals)
        when "matrix" then diag_part(inexact(diagonals), k: [-1, 1], align: "LEFT_RIGHT")
        else stack_diagonals(*unify(*list(diagonals, "diagonals")).map { |band| ranked(band, 1.., "each diagonal") })
        end
      end

      # The outer two may be one shorter than the main one.
      def stack_diagonals(*bands)
        invalid!("a sequence holds three diagonals, got #{bands.size}") unless bands.size == 3
        size = bands[1].shape&.last
        padded = bands.zip([[0, 1], [0, 0], [1, 0]]).map do |band, padding|
          size && band.shape&.last == size - 1 ? Tf.pad(band, ([[0, 0]] * (band.num_dims - 1)) + [padding]) : band
        end
        Tf.stack(padded, axis: -2)
      end
    end
  end
end
