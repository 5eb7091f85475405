# frozen_string_literal: true

module TensorFlow
  # Determinants.
  module Linalg
    LogDeterminant = results(:sign, :log_abs_determinant)
    private_constant :LogDeterminant

    class << self
      # The determinant of each square matrix: `[..., n, n]` gives `[...]`. That of a large matrix
      # easily overflows, which `slogdet` avoids.
      #
      # @example
      #   Tf::Linalg.det([[1, 2], [3, 4]]) # => -2.0
      def det(input) = op(:MatrixDeterminant, input)

      # The sign of each determinant, and the natural logarithm of its absolute value: an Array of
      # two tensors, with the readers `sign` and `log_abs_determinant`.
      #
      # @example
      #   Tf::Linalg.slogdet([[1, 2], [3, 4]]) # => [-1.0, Math.log(2)]
      def slogdet(input) = LogDeterminant.new(op(:LogMatrixDeterminant, input))

      # The natural logarithm of each determinant, for Hermitian positive definite matrices only.
      # `slogdet` takes any.
      #
      # @example
      #   Tf::Linalg.logdet([[2, 0], [0, 3]]) # => Math.log(6)
      def logdet(matrix)
        diagonal = Math.real(diag_part(cholesky(matrix)))
        Math.reduce_sum(Math.log(diagonal), axis: -1) * 2
      end
    end
  end
end
