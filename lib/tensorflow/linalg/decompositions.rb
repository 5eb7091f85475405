# frozen_string_literal: true

module TensorFlow
  # Factorisations, and what follows from them.
  module Linalg
    Lu = results(:lu, :p)
    Qr = results(:q, :r)
    LogDeterminant = results(:sign, :log_abs_determinant)
    private_constant :Lu, :Qr, :LogDeterminant

    define_ops "input", cholesky: :Cholesky, det: :MatrixDeterminant, logm: :MatrixLogarithm, sqrtm: :MatrixSquareRoot

    class << self
      def slogdet(input) = LogDeterminant.new(op(:LogMatrixDeterminant, input))

      # For Hermitian positive definite matrices.
      def logdet(matrix) = Math.reduce_sum(Math.log(Math.real(diag_part(cholesky(matrix)))), axis: -1) * 2

      def qr(input, full_matrices: false) = Qr.new(op(:Qr, input, full_matrices:))
      def lu(input, output_idx_type: :int32) = Lu.new(op(:Lu, input, output_idx_type:))

      def lu_reconstruct(lower_upper, perm, validate_args: false)
        lower, upper = lu_factors(lower_upper, perm, validate_args)
        permute_rows(matmul(lower, upper), Tf.argsort(perm))
      end

      # Returns s, u and v, or s alone.
      def svd(tensor, full_matrices: false, compute_uv: true)
        s, u, v = op(:Svd, tensor, full_matrices:, compute_uv:)
        compute_uv ? [Math.real(s), u, v] : Math.real(s)
      end

      def eigh(tensor) = op(:SelfAdjointEigV2, tensor, compute_v: true)
      def eigvalsh(tensor) = op(:SelfAdjointEigV2, tensor, compute_v: false).first
      def eig(tensor) = general_eigen(tensor, true)
      def eigvals(tensor) = general_eigen(tensor, false).first

      def matrix_rank(a, tol: nil, validate_args: false) # rubocop:disable Lint/UnusedMethodArgument
        a = ranked(inexact(a), 2.., "a")
        s = svd(a, compute_uv: false)
        tol ||= Math.reduce_max(s, axis: -1, keepdims: true) * rounding_error(a)
        Math.reduce_sum(cast_to(s > tol, :int32), axis: -1)
      end

      def pinv(a, rcond: nil, validate_args: false) # rubocop:disable Lint/UnusedMethodArgument
        a = ranked(inexact(a), 2.., "a")
        s, u, v = svd(a)
        cutoff = Tf.expand_dims(Math.reduce_max(s, axis: -1) * (rcond || (rounding_error(a) * 10)), -1)
        kept = cast_to(Tf.where(s > cutoff, s, Float::INFINITY), a.dtype)
        matmul(v / Tf.expand_dims(kept, -2), u, adjoint_b: true)
      end

      private

      def general_eigen(matrix, compute_v)
        matrix = inexact(matrix)
        op(:Eig, matrix, compute_v:, Tout: real_dtype(matrix) == :double ? :complex128 : :complex64)
      end

      # Machine epsilon, times the longer side.
      def rounding_error(matrix)
        dtype = real_dtype(matrix)
        cast_to(greater_of(*dims(matrix).last(2)), dtype) * (dtype == :double ? Float::EPSILON : 2.0**-23)
      end

      # Ranks and sizes are checked whatever `validate_args` says.
      def lu_factors(lower_upper, perm, _validate_args)
        packed = ranked(inexact(lower_upper), 2.., "lower_upper")
        fitting = Dispatch::Shapes.compatible?(packed.shape&.slice(..-2), tensor(perm).shape)
        invalid!("perm's shape #{tensor(perm).shape} does not suit #{packed.shape}") unless fitting
        [set_diag(band_part(packed, -1, 0), Tf.ones_like(diag_part(packed))), band_part(packed, 0, -1)]
      end

      def permute_rows(matrix, perm)
        batch = Tf.broadcast_dynamic_shape(dims(matrix)[..-3], dims(tensor(perm))[..-2])
        matrix = Tf.broadcast_to(matrix, Tf.concat([batch, dims(matrix).last(2)], 0))
        perm = Tf.broadcast_to(perm, dims(matrix)[..-2])
        Tf.gather(matrix, perm, batch_dims: rank_of(matrix) - 2)
      end
    end
  end
end
