# frozen_string_literal: true

module TensorFlow
  # The functions that Python has under a second name here.
  module NN
    class << self
      # Another name for {Math.in_top_k}.
      def in_top_k(targets, predictions, k) = Math.in_top_k(targets, predictions, k)

      # Another name for {Math.l2_normalize}.
      def l2_normalize(x, axis: nil, epsilon: 1e-12, dim: nil)
        Math.l2_normalize(x, axis:, epsilon:, dim:)
      end

      # Another name for {Math.sigmoid}.
      def sigmoid(x) = Math.sigmoid(x)

      # Another name for {Math.softplus}.
      def softplus(features) = Math.softplus(features)

      # Another name for {Math.tanh}.
      def tanh(x) = Math.tanh(x)

      # Another name for {Math.top_k}.
      def top_k(input, k: 1, sorted: true, index_type: :int32)
        Math.top_k(input, k:, sorted:, index_type:)
      end

      # Another name for {Math.zero_fraction}.
      def zero_fraction(value) = Math.zero_fraction(value)

      # Another name for {NN.local_response_normalization}.
      def lrn(input, depth_radius: 5, bias: 1, alpha: 1, beta: 0.5)
        local_response_normalization(input, depth_radius:, bias:, alpha:, beta:)
      end

      # Another name for {NN.silu}.
      def swish(features, beta: 1.0) = silu(features, beta:)

      # Another name for {TensorFlow.space_to_batch}.
      def space_to_batch(input, block_shape, paddings)
        Tf.space_to_batch(input, block_shape, paddings)
      end
    end
  end
end
