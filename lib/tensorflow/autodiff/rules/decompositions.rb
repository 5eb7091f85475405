# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Factorisations. The formulas are those of Giles (2008), Murray (2016) and Townsend (2016).
    module Rules
      helpers do
        private

        def hermitian_part(matrix) = (matrix + Linalg.adjoint(matrix)) * 0.5

        # 1 / (d[j] - d[i]), with 0 where the two are equal.
        def inverse_gaps(d) = Math.reciprocal_no_nan(Tf.expand_dims(d, -2) - Tf.expand_dims(d, -1))

        def scale_columns(matrix, factors) = matrix * Tf.expand_dims(factors, -2)

        # The part of `vectors` that lies outside the span of `basis`.
        def outside(basis, vectors) = vectors - mm(basis, mm(basis, vectors, adjoint_a: true))

        def singular_vector_terms(of_u, of_v, s, u, v)
          gaps = inverse_gaps(s * s)
          left, right = [[u, of_u], [v, of_v]].map do |basis, gradient|
            mm(basis, gradient, adjoint_a: true).then { |inner| gaps * (inner - Linalg.adjoint(inner)) }
          end
          inverse = Math.reciprocal_no_nan(s)
          within = mm(u, scale_columns(left, s) + (Tf.expand_dims(s, -1) * right))
          from_u = within + scale_columns(outside(u, of_u), inverse)
          mm(from_u, v, adjoint_b: true) + mm(scale_columns(u, inverse), outside(v, of_v), adjoint_b: true)
        end
      end

      rule(:Cholesky) do |g|
        lower = Linalg.band_part(mm(out, g, adjoint_a: true), -1, 0)
        middle = Linalg.set_diag(lower, Linalg.diag_part(lower) * 0.5)
        half = Linalg.triangular_solve(out, middle, adjoint: true)
        hermitian_part(Linalg.triangular_solve(out, Linalg.adjoint(half), adjoint: true))
      end

      # The op reads only the lower triangle, so that is where the whole gradient goes.
      rule(:SelfAdjointEigV2, several: true) do |(of_values, of_vectors), x|
        values, vectors = attr(:compute_v) ? outs : Linalg.eigh(x)
        inner = Linalg.diag(of_values || Tf.zeros_like(values))
        inner += inverse_gaps(values) * mm(vectors, of_vectors, adjoint_a: true) if of_vectors && attr(:compute_v)
        lower = Linalg.band_part(hermitian_part(mm(vectors, mm(inner, vectors, adjoint_b: true))) * 2, -1, 0)
        Linalg.set_diag(lower, Linalg.diag_part(lower) * 0.5)
      end

      rule(:Svd, several: true) do |(of_s, of_u, of_v), x|
        s, u, v = attr(:compute_uv) && !attr(:full_matrices) ? outs : op(:Svd, x)

        from_values = mm(scale_columns(u, of_s || Tf.zeros_like(s)), v, adjoint_b: true)
        next from_values unless attr(:compute_uv) && (of_u || of_v)

        no_gradient!("complex singular vectors") if complex?(x)
        if attr(:full_matrices)
          check(Math.equal(*dims(x).last(2)), "full singular vectors have a gradient only for a square matrix")
        end
        from_values + singular_vector_terms(of_u || Tf.zeros_like(u), of_v || Tf.zeros_like(v), s, u, v)
      end

      rule(:Qr, several: true) do |gs, x|
        supported = !complex?(x) && Dispatch::Shapes.compatible?(*outs.last.shape.last(2).map { [_1] })
        no_gradient!("a wide, full or complex factorisation") unless supported
        q, r = outs
        of_q, of_r = or_zeros(gs)
        lower = Linalg.band_part(mm(r, of_r, adjoint_b: true) - mm(of_q, q, adjoint_a: true), -1, 0)
        mirrored = Linalg.set_diag(lower + Linalg.adjoint(lower), Linalg.diag_part(lower))
        Linalg.adjoint(Linalg.triangular_solve(r, Linalg.adjoint(of_q + mm(q, mirrored)), lower: false))
      end
    end
  end
end
