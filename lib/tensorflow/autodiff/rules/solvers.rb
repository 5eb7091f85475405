# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Linear systems.
    module Rules
      helpers do
        private

        # The gradient of the system's matrix, from that of its right-hand side.
        def matrix_of_system(by_rhs)
          left, right = attr(:adjoint) ? [out, by_rhs] : [by_rhs, out]
          -matmul(left, right, adjoint_b: true)
        end

        def solve_regularized(gram, rhs, regularizer)
          diagonal = Linalg.diag_part(gram) + cast_to(regularizer, gram.dtype)
          Linalg.solve(Linalg.set_diag(gram, diagonal), rhs)
        end

        # For X = (A'A + rI)^-1 A'B.
        def tall_least_squares(g, a, b, regularizer)
          z = solve_regularized(matmul(a, a, adjoint_a: true), g, regularizer)
          by_b = matmul(a, z)
          residual = b - matmul(a, out)
          [matmul(residual, z, adjoint_b: true) - matmul(by_b, out, adjoint_b: true), by_b]
        end

        # For X = A'(AA' + rI)^-1 B.
        def wide_least_squares(g, a, b, regularizer)
          gram = matmul(a, a, adjoint_b: true)
          z = solve_regularized(gram, b, regularizer)
          by_b = solve_regularized(gram, matmul(a, g), regularizer)
          rest = g - matmul(a, by_b, adjoint_a: true)
          [matmul(z, rest, adjoint_b: true) - matmul(by_b, out, adjoint_b: true), by_b]
        end
      end

      rule(:MatrixSolve, broadcasts: true) do |g, matrix|
        by_rhs = Linalg.solve(matrix, g, adjoint: !attr(:adjoint))
        [-> { matrix_of_system(by_rhs) }, by_rhs]
      end

      rule(:MatrixTriangularSolve, broadcasts: true) do |g, matrix|
        by_rhs = Linalg.triangular_solve(matrix, g, lower: attr(:lower), adjoint: !attr(:adjoint))
        band = attr(:lower) ? [-1, 0] : [0, -1]
        [-> { Linalg.band_part(matrix_of_system(by_rhs), *band) }, by_rhs]
      end

      rule(:MatrixSolveLs) do |g, a, b, regularizer|
        no_gradient!("fast: false") unless attr(:fast)
        tall = Math.greater_equal(*dims(a).last(2))
        # Where the shape is known, only one branch is traced.
        tall = known(tall) unless known(tall).nil?
        by_a, by_b = Tf.cond(tall, -> { tall_least_squares(g, a, b, regularizer) },
                             -> { wide_least_squares(g, a, b, regularizer) })
        [by_a, by_b, -> { no_gradient!("l2_regularizer") }]
      end
    end
  end
end
