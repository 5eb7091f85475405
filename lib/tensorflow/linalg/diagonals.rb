# frozen_string_literal: true

module TensorFlow
  # Diagonals and bands.
  module Linalg
    define_ops "input, num_lower, num_upper", band_part: :MatrixBandPart
    define_ops "diagonal", tensor_diag: :Diag
    define_ops "input", tensor_diag_part: :DiagPart

    class << self
      def diag(diagonal, k: 0, num_rows: -1, num_cols: -1, padding_value: 0, align: "RIGHT_LEFT")
        diagonal = tensor(diagonal)
        # TensorFlow infers a wrong shape from a constant k and an unknown length, so k is hidden from it.
        k = (Tf.size(diagonal) * 0) + k unless Dispatch::Shapes.known?(diagonal.shape) || k.eql?(0)
        op(:MatrixDiagV3, diagonal, k, num_rows, num_cols, padding_for(diagonal, padding_value), align:)
      end

      def diag_part(input, k: 0, padding_value: 0, align: "RIGHT_LEFT")
        input = tensor(input)
        op(:MatrixDiagPartV3, input, k, padding_for(input, padding_value), align:)
      end

      def set_diag(input, diagonal, k: 0, align: "RIGHT_LEFT") = op(:MatrixSetDiagV3, input, diagonal, k, align:)

      def trace(x) = Math.reduce_sum(diag_part(x), axis: -1)

      private

      def padding_for(x, value) = value.eql?(0) ? Tf.zeros([], dtype: x.dtype) : value
    end
  end
end
