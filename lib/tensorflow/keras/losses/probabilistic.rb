# frozen_string_literal: true

module TensorFlow
  module Keras
    module Losses
      # What the three cross-entropies share.
      class Crossentropy < Loss
        Declaration.write(self) do
          settings from_logits: :any
          fixed axis: -1
        end

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]

        private

        # Also finds the logits behind a traced softmax or sigmoid, which give exact gradients where
        # that saturates.
        def logits_of(y_pred, op_type)
          return y_pred if from_logits

          y_pred.node.inputs.first if y_pred.is_a?(SymbolicTensor) && y_pred.node.type == op_type
        end

        def clipped(probabilities)
          Tf.clip_by_value(probabilities, Backend::EPSILON, 1 - Backend::EPSILON)
        end
      end
      private_constant :Crossentropy

      # The cross-entropy for labels from 0 to 1. Its short name is "bce".
      #
      # @example
      #   Tf::Keras::Losses::BinaryCrossentropy.new.call([[1]], [[0.5]]) # => 0.6931
      class BinaryCrossentropy < Crossentropy
        Declaration.write(self) do
          settings label_smoothing: 0..1
          short_names "bce"
          labels 0..1, "from 0 to 1"
        end

        def initialize(from_logits: false, label_smoothing: 0.0, **options) = super

        # How far the labels are moved towards an even spread, from 0 to 1.
        def label_smoothing = State.of(self)[:label_smoothing]

        private

        def per_sample(y_true, y_pred)
          logits = logits_of(y_pred, :Sigmoid)
          Targets.mean_per_sample(name, y_true, logits || y_pred) do |labels, scores|
            labels = smoothed(labels) unless label_smoothing.zero?
            binary_entropies(labels, scores, logits)
          end
        end

        def binary_entropies(labels, scores, are_logits)
          return NN.sigmoid_cross_entropy_with_logits(labels:, logits: scores) if are_logits

          scores = clipped(scores)
          -((labels * Math.log(scores)) + ((1 - labels) * Math.log(1 - scores)))
        end

        def smoothed(labels) = (labels * (1 - label_smoothing)) + (0.5 * label_smoothing)
      end

      # The cross-entropy for one-hot labels.
      #
      # @example
      #   Tf::Keras::Losses::CategoricalCrossentropy.new.call([[0, 1]], [[0.5, 0.5]]) # => 0.6931
      class CategoricalCrossentropy < Crossentropy
        Declaration.write(self) do
          settings label_smoothing: 0..1
          labels((0..), "that are one-hot or probabilities")
        end

        def initialize(from_logits: false, label_smoothing: 0.0, **options) = super

        # How far the labels are moved towards an even spread, from 0 to 1.
        def label_smoothing = State.of(self)[:label_smoothing]

        private

        def per_sample(y_true, y_pred)
          logits = logits_of(y_pred, :Softmax)
          labels, scores = Targets.aligned_one_hot(name, y_true, logits || y_pred)
          labels = smoothed(labels, scores.shape.last) unless label_smoothing.zero?
          logs = logits ? NN.log_softmax(scores) : Math.log(clipped(normalized(scores)))
          -Math.reduce_sum(labels * logs, axis: -1)
        end

        def smoothed(labels, count) = (labels * (1 - label_smoothing)) + label_smoothing.fdiv(count)
        def normalized(scores) = scores / Math.reduce_sum(scores, axis: -1, keepdims: true)
      end

      # The cross-entropy for labels that are class numbers.
      #
      # @example
      #   Tf::Keras::Losses::SparseCategoricalCrossentropy.new.call([1], [[0.5, 0.5]]) # => 0.6931
      class SparseCategoricalCrossentropy < Crossentropy
        Declaration.write(self) { fixed ignore_class: nil, label_smoothing: 0.0 }

        def initialize(from_logits: false, **options) = super

        private

        def per_sample(y_true, y_pred)
          logits = logits_of(y_pred, :Softmax) || Math.log(clipped(y_pred))
          labels = Targets.class_numbers(name, y_true, y_pred)
          NN.sparse_softmax_cross_entropy_with_logits(labels, logits)
        end
      end

      # The Kullback-Leibler divergence: the sum of `label * log(label / prediction)`. Its short
      # name is "kld".
      class KLDivergence < Loss
        Declaration.write(self) { short_names "kld" }

        private

        def per_sample(y_true, y_pred)
          pair = Targets.aligned(name, y_true, y_pred)
          label, guess = pair.map { |x| Tf.clip_by_value(x, Backend::EPSILON, 1) }
          Math.reduce_sum(label * Math.log(label / guess), axis: -1)
        end
      end

      # The mean of `prediction - label * log(prediction)`, for labels that are counts.
      class Poisson < Loss
        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            guess - (label * Math.log(guess + Backend::EPSILON))
          end
        end
      end
    end
  end
end
