# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Factorisations. The formulas are those of Giles (2008), Murray (2016) and Townsend (2016).
    module Rules
      helpers do
        private

        def hermitian_part(matrix) = (matrix + Linalg.adjoint(matrix)) * 0.5
        def lower_triangle(matrix) = Linalg.band_part(matrix, -1, 0)
        def halve_diagonal(matrix) = Linalg.set_diag(matrix, Linalg.diag_part(matrix) * 0.5)
        def scale_columns(matrix, factors) = matrix * Tf.expand_dims(factors, -2)

        # 1 / (d[j] - d[i]), with 0 where the two are equal.
        def inverse_gaps(d) = Math.reciprocal_no_nan(Tf.expand_dims(d, -2) - Tf.expand_dims(d, -1))

        # The part of `vectors` that lies outside the span of `basis`.
        def outside(basis, vectors)
          vectors - matmul(basis, matmul(basis, vectors, adjoint_a: true))
        end

        def singular_vector_terms(of_u, of_v, s, u, v)
          gaps = inverse_gaps(s * s)
          left, right = [[u, of_u], [v, of_v]].map do |basis, gradient|
            inner = matmul(basis, gradient, adjoint_a: true)
            gaps * (inner - Linalg.adjoint(inner))
          end
          inverse = Math.reciprocal_no_nan(s)
          within = matmul(u, scale_columns(left, s) + (Tf.expand_dims(s, -1) * right))
          from_u = matmul(within + scale_columns(outside(u, of_u), inverse), v, adjoint_b: true)
          from_v = matmul(scale_columns(u, inverse), outside(v, of_v), adjoint_b: true)
          from_u + from_v
        end
      end

      rule(:Cholesky) do |g|
        middle = halve_diagonal(lower_triangle(matmul(out, g, adjoint_a: true)))
        half = Linalg.triangular_solve(out, middle, adjoint: true)
        hermitian_part(Linalg.triangular_solve(out, Linalg.adjoint(half), adjoint: true))
      end

      # The op reads only the lower triangle, so that is where the whole gradient goes.
      rule(:SelfAdjointEigV2, several: true) do |(of_values, of_vectors), x|
        values, vectors = attr(:compute_v) ? outs : Linalg.eigh(x)
        inner = Linalg.diag(of_values || Tf.zeros_like(values))
        if of_vectors && attr(:compute_v)
          inner += inverse_gaps(values) * matmul(vectors, of_vectors, adjoint_a: true)
        end
        whole = matmul(vectors, matmul(inner, vectors, adjoint_b: true))
        halve_diagonal(lower_triangle(hermitian_part(whole) * 2))
      end

      rule(:Svd, several: true) do |(of_s, of_u, of_v), x|
        s, u, v = attr(:compute_uv) && !attr(:full_matrices) ? outs : op(:Svd, x)

        from_values = matmul(scale_columns(u, of_s || Tf.zeros_like(s)), v, adjoint_b: true)
        next from_values unless attr(:compute_uv) && (of_u || of_v)

        no_gradient!("complex singular vectors") if complex?(x)
        if attr(:full_matrices)
          square = Math.equal(*dims(x).last(2))
          check(square, "full singular vectors have a gradient only for a square matrix")
        end
        of_u ||= Tf.zeros_like(u)
        of_v ||= Tf.zeros_like(v)
        from_values + singular_vector_terms(of_u, of_v, s, u, v)
      end

      rule(:Qr, several: true) do |gs, x|
        q, r = outs
        rows, columns = r.shape.last(2)
        if complex?(x) || !Dispatch::Shapes.compatible?([rows], [columns])
          no_gradient!("a wide, full or complex factorisation")
        end
        of_q, of_r = or_zeros(gs)
        lower = lower_triangle(matmul(r, of_r, adjoint_b: true) - matmul(of_q, q, adjoint_a: true))
        mirrored = Linalg.set_diag(lower + Linalg.adjoint(lower), Linalg.diag_part(lower))
        rhs = Linalg.adjoint(of_q + matmul(q, mirrored))
        Linalg.adjoint(Linalg.triangular_solve(r, rhs, lower: false))
      end
    end
  end
end
