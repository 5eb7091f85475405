# frozen_string_literal: true

module TensorFlow
  # Diagonals and bands.
  module Linalg
    class << self
      # Matrices with the given diagonal: `[..., n]` gives `[..., n, n]`.
      #
      # - `k:` says which diagonal: 0 is the main one, 1 the one above it, and -1 the one below.
      #   With a pair `[low, high]`, `diagonal` has a row for each diagonal of that band, highest
      #   first.
      # - `num_rows:` and `num_cols:` give the size. With both at -1, it is the smallest square that
      #   fits.
      # - `padding_value:` fills everything else.
      # - `align:` says at which end of its row a shorter diagonal of a band lies: `:right_left`,
      #   `:left_right`, `:left_left` or `:right_right`. The first word is for those above the main
      #   diagonal, and the second for those below.
      #
      # @example
      #   Tf::Linalg.diag([1, 2]) # => [[1, 0], [0, 2]]
      #   Tf::Linalg.diag([7], k: 1, padding_value: 9) # => [[9, 7], [9, 9]]
      #   Tf::Linalg.diag([[0, 7], [1, 2]], k: [0, 1]) # => [[1, 7], [0, 2]]
      def diag(diagonal, k: 0, num_rows: -1, num_cols: -1, padding_value: 0, align: "RIGHT_LEFT")
        diagonal = tensor(diagonal)
        # TensorFlow infers a wrong shape from a constant k and an unknown length. So k is made to
        # depend on the input, which hides its value.
        k = (Tf.size(diagonal) * 0) + k unless Dispatch::Shapes.known?(diagonal.shape) || k.eql?(0)
        padding = padding_for(diagonal, padding_value)
        op(:MatrixDiagV3, diagonal, k, num_rows, num_cols, padding, align:)
      end

      # The diagonal of each matrix: `[..., m, n]` gives `[..., min(m, n)]`. `k:` and `align:` are
      # as in `diag`, and `padding_value:` fills up the shorter diagonals of a band.
      #
      # @example
      #   Tf::Linalg.diag_part([[1, 2], [3, 4]]) # => [1, 4]
      #   Tf::Linalg.diag_part([[1, 2], [3, 4]], k: [-1, 1]) # => [[0, 2], [1, 4], [3, 0]]
      def diag_part(input, k: 0, padding_value: 0, align: "RIGHT_LEFT")
        input = tensor(input)
        op(:MatrixDiagPartV3, input, k, padding_for(input, padding_value), align:)
      end

      # A copy of `input` with a new diagonal in each matrix. `k:` and `align:` are as in `diag`.
      #
      # @example
      #   Tf::Linalg.set_diag([[1, 2], [3, 4]], [8, 9]) # => [[8, 2], [3, 9]]
      def set_diag(input, diagonal, k: 0, align: "RIGHT_LEFT")
        op(:MatrixSetDiagV3, input, diagonal, k, align:)
      end

      # The sum of each matrix's main diagonal.
      #
      # @example
      #   Tf::Linalg.trace([[1, 2], [3, 4]]) # => 5
      def trace(x) = Math.reduce_sum(diag_part(x), axis: -1)

      # Keeps the main diagonal of each matrix, `num_lower` diagonals below it and `num_upper` above
      # it. The rest becomes 0. A negative count keeps that whole triangle.
      #
      # @example
      #   Tf::Linalg.band_part([[1, 2], [3, 4]], -1, 0) # => [[1, 0], [3, 4]]
      def band_part(input, num_lower, num_upper) = op(:MatrixBandPart, input, num_lower, num_upper)

      # A tensor of twice the rank, with `diagonal[i, j]` at `[i, j, i, j]` and zeros elsewhere.
      # Unlike `diag`, it takes no axis for a batch.
      #
      # @example
      #   Tf::Linalg.tensor_diag([1, 2]) # => [[1, 0], [0, 2]]
      #   Tf::Linalg.tensor_diag(Tf.ones([2, 3])).shape # => [2, 3, 2, 3]
      def tensor_diag(diagonal) = op(:Diag, diagonal)

      # The inverse of `tensor_diag`. The two halves of the input's shape must be the same.
      #
      # @example
      #   Tf::Linalg.tensor_diag_part(Tf.ones([2, 3, 2, 3])).shape # => [2, 3]
      def tensor_diag_part(input) = op(:DiagPart, input)

      private

      # The default of 0 also stands for false and for the empty string.
      def padding_for(x, value) = value.eql?(0) ? Tf.zeros([], dtype: x.dtype) : value
    end
  end
end
