# frozen_string_literal: true

module TensorFlow
  # The functions that Python has under a second name here.
  module Math
    class << self
      # Another name for {NN.log_softmax}.
      def log_softmax(logits, axis: nil) = NN.log_softmax(logits, axis:)

      # Another name for {NN.softmax}.
      def softmax(logits, axis: nil) = NN.softmax(logits, axis:)

      # Another name for {NN.softsign}.
      def softsign(features) = NN.softsign(features)

      # Another name for {Math.floormod}.
      def mod(x, y, axis: nil) = floormod(x, y, axis:)
    end
  end
end
