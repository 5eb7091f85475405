# frozen_string_literal: true

module TensorFlow
  # The functions that Python has under a second name here.
  module Linalg
    class << self
      # Another name for {TensorFlow.einsum}.
      def einsum(equation, *inputs) = Tf.einsum(equation, *inputs)

      # Another name for {TensorFlow.eye}.
      def eye(num_rows, num_columns: nil, batch_shape: nil, dtype: :float)
        Tf.eye(num_rows, num_columns:, batch_shape:, dtype:)
      end

      # Another name for {TensorFlow.norm}.
      def norm(tensor, ord: "euclidean", axis: nil, keepdims: nil)
        Tf.norm(tensor, ord:, axis:, keepdims:)
      end

      # Another name for {TensorFlow.tensordot}.
      def tensordot(a, b, axes) = Tf.tensordot(a, b, axes)

      # Another name for {Math.l2_normalize}.
      def l2_normalize(x, axis: nil, epsilon: 1e-12, dim: nil)
        Math.l2_normalize(x, axis:, epsilon:, dim:)
      end
    end
  end
end
