# frozen_string_literal: true

module TensorFlow
  # Matrices that are given by their three middle diagonals.
  module Linalg
    class << self
      # A tridiagonal matrix times `rhs`, which is `[..., n, k]`. It has no gradient.
      # `diagonals_format:` says what `diagonals` is:
      #
      # - `:compact`: `[..., 3, n]`, with the upper, the main and the lower diagonal. The upper
      #   one's last element and the lower one's first are ignored.
      # - `:sequence`: an Array of those three, each `[..., n]`. The upper and the lower may leave
      #   out the element that is ignored.
      # - `:matrix`: the whole matrix, `[..., n, n]`.
      #
      # @example
      #   diagonals = [[1.0, 0.0], [2.0, 3.0], [0.0, 4.0]] # The matrix [[2, 1], [4, 3]].
      #   Tf::Linalg.tridiagonal_matmul(diagonals, [[1.0], [10.0]]) # => [[12.0], [34.0]]
      def tridiagonal_matmul(diagonals, rhs, diagonals_format: "compact")
        diagonals = compact_diagonals(diagonals, diagonals_format)
        upper, main, lower = Tf.split(diagonals, 3, axis: -2)
        op(:TridiagonalMatMul, upper, main, lower, rhs)
      end

      # Like `solve`, in linear time, for a matrix that is given as in `tridiagonal_matmul`. `rhs`
      # is `[..., n, k]`, or `[..., n]` for one system. It has no gradient.
      #
      # - `transpose_rhs:` and `conjugate_rhs:` do that to `rhs` first.
      # - `partial_pivoting: false` is faster, but can fail unless the main diagonal dominates.
      # - `perturb_singular:` replaces pivots that are nearly 0, so that a singular matrix gives an
      #   answer too. It needs pivoting.
      #
      # @example
      #   diagonals = [[1.0, 0.0], [2.0, 3.0], [0.0, 4.0]]
      #   Tf::Linalg.tridiagonal_solve(diagonals, [12.0, 34.0]) # => [1.0, 10.0]
      def tridiagonal_solve(diagonals, rhs, diagonals_format: "compact", transpose_rhs: false,
                            conjugate_rhs: false, partial_pivoting: true, perturb_singular: false)
        diagonals, rhs = unify(compact_diagonals(diagonals, diagonals_format), rhs)
        rhs = Math.conj(rhs) if conjugate_rhs
        pivoting = {partial_pivoting:, perturb_singular:}
        if rank_of(rhs) == rank_of(diagonals) - 1
          column = op(:TridiagonalSolve, diagonals, Tf.expand_dims(rhs, -1), pivoting)
          return Tf.squeeze(column, axis: -1)
        end

        rhs = matrix_transpose(rhs) if transpose_rhs
        op(:TridiagonalSolve, diagonals, rhs, pivoting)
      end

      private

      def compact_diagonals(diagonals, format)
        case option(format, "diagonals_format", "compact", "sequence", "matrix")
        when "compact" then inexact(diagonals)
        when "matrix" then diag_part(inexact(diagonals), k: [-1, 1], align: "LEFT_RIGHT")
        else stack_diagonals(list(diagonals, "diagonals"))
        end
      end

      def stack_diagonals(sequence)
        diagonals = unify(*sequence).map { |diagonal| ranked(diagonal, 1.., "each diagonal") }
        invalid!("a sequence holds three diagonals, got #{diagonals.size}") if diagonals.size != 3
        upper, main, lower = diagonals
        size = main.shape&.last
        upper = pad_if_one_short(upper, size, [0, 1])
        lower = pad_if_one_short(lower, size, [1, 0])
        Tf.stack([upper, main, lower], axis: -2)
      end

      def pad_if_one_short(diagonal, size, padding)
        return diagonal unless size && diagonal.shape&.last == size - 1

        batch_paddings = [[0, 0]] * (diagonal.num_dims - 1)
        Tf.pad(diagonal, [*batch_paddings, padding])
      end
    end
  end
end
