# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Products, diagonals and determinants.
    module Rules
      helpers do
        private

        def matmul(...) = Linalg.matmul(...)
        def per_matrix(scalars) = Tf.expand_dims(Tf.expand_dims(scalars, -1), -1)
      end

      rule(:MatMul) do |g, a, b|
        flip_a = attr(:transpose_a)
        flip_b = attr(:transpose_b)
        by_a = lambda do
          next op(:MatMul, g, conj(b), transpose_b: !flip_b) unless flip_a

          op(:MatMul, conj(b), g, transpose_a: flip_b, transpose_b: true)
        end
        by_b = lambda do
          next op(:MatMul, conj(a), g, transpose_a: !flip_a) unless flip_b

          op(:MatMul, g, conj(a), transpose_a: true, transpose_b: flip_a)
        end
        [by_a, by_b]
      end

      rule(:BatchMatMul, :BatchMatMulV2, :BatchMatMulV3, broadcasts: true) do |g, a, b|
        flip_a = attr(:adj_x)
        flip_b = attr(:adj_y)
        by_a = lambda do
          next matmul(g, b, adjoint_b: !flip_b) unless flip_a

          matmul(b, g, adjoint_a: flip_b, adjoint_b: true)
        end
        by_b = lambda do
          next matmul(a, g, adjoint_a: !flip_a) unless flip_b

          matmul(g, a, adjoint_a: true, adjoint_b: flip_a)
        end
        [by_a, by_b]
      end

      rule(:Cross) { |g, a, b| [-> { Linalg.cross(b, g) }, -> { Linalg.cross(g, a) }] }
      rule(:L2Loss) { |g, x| x * g }

      rule(:Diag) { |g| op(:DiagPart, g) }
      rule(:DiagPart) { |g| op(:Diag, g) }
      rule(:MatrixBandPart) { |g, _, lower, upper| Linalg.band_part(g, lower, upper) }

      rule(:MatrixDiagV3) do |g, _, k|
        diagonal = Linalg.diag_part(g, k:, align: attr(:align))
        [diagonal, nil, nil, nil, -> { Tf.reduce_sum(g) - Tf.reduce_sum(diagonal) }]
      end

      rule(:MatrixDiagPartV3) do |g, x, k|
        matrix = Linalg.set_diag(Tf.zeros_like(x), g, k:, align: attr(:align))
        [matrix, nil, -> { Tf.reduce_sum(g) - Tf.reduce_sum(matrix) }]
      end

      rule(:MatrixSetDiagV3) do |g, _, diagonal, k|
        [-> { Linalg.set_diag(g, Tf.zeros_like(diagonal), k:, align: attr(:align)) },
         -> { Linalg.diag_part(g, k:, align: attr(:align)) }]
      end

      rule(:MatrixDeterminant) { |g, x| per_matrix(g * conj(out)) * Linalg.inv(x, adjoint: true) }

      rule(:LogMatrixDeterminant, several: true) do |(of_sign, of_log), x|
        no_gradient!("a complex sign") if of_sign && complex?(x)
        next unless of_log

        per_matrix(cast_to(Math.real(of_log), x.dtype)) * Linalg.inv(x, adjoint: true)
      end

      rule(:MatrixInverse) do |g|
        result = -matmul(out, matmul(g, out, adjoint_b: true), adjoint_a: true)
        attr(:adjoint) ? Linalg.adjoint(result) : result
      end
    end
  end
end
