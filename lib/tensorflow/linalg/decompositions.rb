# frozen_string_literal: true

module TensorFlow
  # Factorisations, and what follows from them.
  module Linalg
    Qr = results(:q, :r)
    private_constant :Qr

    class << self
      # The lower triangular `l` for which `l` times its adjoint is `input`. Each matrix must be
      # Hermitian and positive definite, and only its lower triangle is read. One that is not
      # positive definite gives NaN, and does not raise.
      #
      # @example
      #   Tf::Linalg.cholesky([[4.0, 2.0], [2.0, 10.0]]) # => [[2.0, 0.0], [1.0, 3.0]]
      def cholesky(input)
        # Where it fails, the kernel leaves the upper triangle unwritten.
        op(:MatrixBandPart, op(:Cholesky, input), -1, 0)
      end

      # Factors each matrix into `q`, with orthonormal columns, and an upper triangular `r`. Returns
      # an Array of the two, with readers of those names.
      #
      # For `[..., m, n]`, with `p` the lesser of `m` and `n`, they are `[..., m, p]` and
      # `[..., p, n]`. With `full_matrices:` they are `[..., m, m]` and `[..., m, n]`.
      #
      # @example
      #   q, r = Tf::Linalg.qr([[3.0], [4.0]])
      #   [q.shape, r.shape] # => [[2, 1], [1, 1]]
      #   q.matmul(r) # => [[3.0], [4.0]]
      def qr(input, full_matrices: false) = Qr.new(op(:Qr, input, full_matrices:))

      # The singular value decomposition of each matrix, as `[s, u, v]`: the matrix is `u` times
      # `diag(s)` times the adjoint of `v`. The singular values `s` are real, greatest first. With
      # `compute_uv: false`, it returns `s` alone.
      #
      # For `[..., m, n]`, with `p` the lesser of `m` and `n`, they are `[..., p]`, `[..., m, p]`
      # and `[..., n, p]`. With `full_matrices:`, `u` and `v` are square.
      #
      # @example
      #   s, u, v = Tf::Linalg.svd([[0.0, 2.0], [3.0, 0.0]])
      #   s # => [3.0, 2.0]
      #   Tf.matmul(u * s, v, adjoint_b: true) # => [[0.0, 2.0], [3.0, 0.0]]
      def svd(tensor, full_matrices: false, compute_uv: true)
        s, u, v = op(:Svd, tensor, full_matrices:, compute_uv:)
        compute_uv ? [Math.real(s), u, v] : Math.real(s)
      end

      # The eigenvalues and eigenvectors of each Hermitian matrix, as `[values, vectors]`. The
      # values rise, and column `i` of the vectors belongs to value `i`. Only the lower triangle is
      # read.
      #
      # @example
      #   values, vectors = Tf::Linalg.eigh([[5.0, 0.0], [0.0, 2.0]])
      #   values # => [2.0, 5.0]
      #   Tf.abs(vectors[true, 0]) # => [0.0, 1.0]
      def eigh(tensor) = op(:SelfAdjointEigV2, tensor, compute_v: true)

      # The eigenvalues alone, as `eigh` gives them.
      #
      # @example
      #   Tf::Linalg.eigvalsh([[2.0, 1.0], [1.0, 2.0]]) # => [1.0, 3.0]
      def eigvalsh(tensor) = op(:SelfAdjointEigV2, tensor, compute_v: false).first

      # The eigenvalues and eigenvectors of any square matrices, as `[values, vectors]`. Both are
      # complex, also for a real input. Column `i` of the vectors belongs to value `i`. It has no
      # gradient.
      #
      # @example
      #   values, vectors = Tf::Linalg.eig([[0.0, -1.0], [1.0, 0.0]])
      #   Tf.sort(Tf::Math.imag(values)) # => [-1.0, 1.0]
      #   vectors.dtype # => :complex64
      def eig(tensor) = general_eigen(tensor, compute_v: true)

      # The eigenvalues alone, as `eig` gives them.
      #
      # @example
      #   Tf::Linalg.eigvals([[1.0, 5.0], [0.0, 2.0]]) # => [Complex(1, 0), Complex(2, 0)]
      def eigvals(tensor) = general_eigen(tensor, compute_v: false).first

      # The rank of each matrix, as an int32: how many of its singular values are above `tol:`. The
      # default is the greatest of them, times the longer side, times the dtype's epsilon.
      # `validate_args:` changes nothing.
      #
      # @example
      #   Tf::Linalg.matrix_rank([[1, 2], [2, 4]]) # => 1
      def matrix_rank(a, tol: nil, validate_args: false) # rubocop:disable Lint/UnusedMethodArgument
        a = ranked(inexact(a), 2.., "a")
        s = svd(a, compute_uv: false)
        tol ||= Math.reduce_max(s, axis: -1, keepdims: true) * rounding_error(a)
        Math.reduce_sum(cast_to(s > tol, :int32), axis: -1)
      end

      # The Moore-Penrose pseudo-inverse: `[..., m, n]` gives `[..., n, m]`. Singular values up to
      # `rcond:` times the greatest count as 0. The default is ten times the longer side, times the
      # dtype's epsilon. `validate_args:` changes nothing.
      #
      # @example
      #   Tf::Linalg.pinv([[2, 0], [0, 0]]) # => [[0.5, 0.0], [0.0, 0.0]]
      def pinv(a, rcond: nil, validate_args: false) # rubocop:disable Lint/UnusedMethodArgument
        a = ranked(inexact(a), 2.., "a")
        s, u, v = svd(a)
        greatest = Math.reduce_max(s, axis: -1)
        rcond ||= rounding_error(a) * 10
        cutoff = Tf.expand_dims(greatest * rcond, -1)
        # Dividing by infinity drops the directions of the small singular values.
        divisors = cast_to(Tf.where(s > cutoff, s, Float::INFINITY), a.dtype)
        matmul(v / Tf.expand_dims(divisors, -2), u, adjoint_b: true)
      end

      private

      def general_eigen(matrix, compute_v:)
        matrix = inexact(matrix)
        complex_dtype = real_dtype(matrix) == :double ? :complex128 : :complex64
        op(:Eig, matrix, compute_v:, Tout: complex_dtype)
      end

      # How large a relative error rounding alone can cause.
      def rounding_error(matrix)
        dtype = real_dtype(matrix)
        epsilon = dtype == :double ? Float::EPSILON : 2.0**-23
        longer_side = greater_of(*dims(matrix).last(2))
        cast_to(longer_side, dtype) * epsilon
      end
    end
  end
end
