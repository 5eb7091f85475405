# frozen_string_literal: true

require_relative "targets"

module TensorFlow
  module Keras
    # Losses. `compile` also takes their names, and any lambda from labels and predictions to a loss for each sample.
    module Losses
      extend Catalog

      # A subclass defines `per_sample(y_true, y_pred)`.
      class Loss
        include Configurable
        include Targets

        keyword_settings name: nil, reduction: "sum_over_batch_size"
        ignored :dtype

        def initialize(*arguments, **options) = configure(arguments, options)

        # A scalar, or with `reduction: "none"` a loss for each sample.
        def call(y_true, y_pred, sample_weight: nil)
          values = per_sample(tensor(y_true), cast_to(y_pred, :float))
          weights = sample_weight && weights_for(values, sample_weight)
          values *= weights if weights
          return values if reduction == "none"

          total = Math.reduce_sum(values)
          return total if reduction == "sum"

          weighted = weights && reduction == "mean_with_sample_weight"
          Math.divide_no_nan(total, weighted ? Math.reduce_sum(weights) : size_of(values))
        end

        private

        def setting(name, value)
          case name
          when :name then (value || Tracking::Tree.snake_case(self.class)).to_s
          when :reduction
            choice(name, value || "none", "sum_over_batch_size", "sum", "mean", "mean_with_sample_weight", "none")
          when :label_smoothing then number(name, value, 0..1)
          else value
          end
        end

        # The logits behind a traced softmax or sigmoid, which give exact gradients where it saturates.
        def logits_behind(y_pred, type)
          return y_pred if from_logits

          y_pred.node.inputs.first if y_pred.is_a?(SymbolicTensor) && y_pred.node.type == type
        end
      end

      # These losses are each the mean of a formula along the last axis; y is the label and p the prediction.
      signed = ->(y) { Tf.where(Tf.reduce_all(y.eq(0) | y.eq(1)), (y * 2) - 1, y) }
      logged = ->(y) { Math.log(Math.maximum(y, Targets::EPSILON) + 1) }
      {
        MeanSquaredError: ->(y, p) { Math.square(y - p) },
        MeanAbsoluteError: ->(y, p) { Math.abs(y - p) },
        MeanAbsolutePercentageError: ->(y, p) { Math.abs((y - p) / Math.maximum(Math.abs(y), Targets::EPSILON)) * 100 },
        MeanSquaredLogarithmicError: ->(y, p) { Math.square(logged.call(p) - logged.call(y)) },
        Hinge: ->(y, p) { Math.maximum(1 - (signed.call(y) * p), 0) },
        SquaredHinge: ->(y, p) { Math.square(Math.maximum(1 - (signed.call(y) * p), 0)) },
        Poisson: ->(y, p) { p - (y * Math.log(p + Targets::EPSILON)) },
        LogCosh: ->(y, p) { p - y + Math.softplus((y - p) * 2) - ::Math.log(2) }
      }.each do |name, formula|
        const_set(name, Class.new(Loss) do
          define_method(:per_sample) { |y_true, y_pred| last_mean(formula.call(*aligned(y_true, y_pred))) }
          private :per_sample
        end)
      end

      # Squared near the target, and absolute beyond `delta:`.
      class Huber < Loss
        settings delta: 1.0

        private

        def per_sample(y_true, y_pred)
          error = Math.abs(aligned(y_true, y_pred).reduce(:-))
          last_mean(Tf.where(error <= delta, Math.square(error) * 0.5, (error * delta) - (0.5 * (delta**2))))
        end
      end

      # The Kullback-Leibler divergence.
      class KLDivergence < Loss
        private

        def per_sample(y_true, y_pred)
          y_true, y_pred = aligned(y_true, y_pred).map { |x| Tf.clip_by_value(x, EPSILON, 1) }
          Math.reduce_sum(y_true * Math.log(y_true / y_pred), axis: -1)
        end
      end

      # -1 for vectors that point the same way.
      class CosineSimilarity < Loss
        settings axis: -1

        private

        def per_sample(y_true, y_pred)
          -Math.reduce_sum(aligned(y_true, y_pred).map { |x| Math.l2_normalize(x, axis:) }.reduce(:*), axis:)
        end
      end

      # For labels of 0 and 1.
      class BinaryCrossentropy < Loss
        settings from_logits: false, label_smoothing: 0.0
        fixed axis: -1

        private

        def per_sample(y_true, y_pred)
          logits = logits_behind(y_pred, :Sigmoid)
          labels, scores = aligned(y_true, logits || y_pred)
          labels = (labels * (1 - label_smoothing)) + (0.5 * label_smoothing) unless label_smoothing.zero?
          return last_mean(NN.sigmoid_cross_entropy_with_logits(labels:, logits: scores)) if logits

          -last_mean((labels * Math.log(clipped(scores))) + ((1 - labels) * Math.log(1 - clipped(scores))))
        end
      end

      # For one-hot labels.
      class CategoricalCrossentropy < Loss
        settings from_logits: false, label_smoothing: 0.0
        fixed axis: -1

        private

        def per_sample(y_true, y_pred)
          logits = logits_behind(y_pred, :Softmax)
          labels, scores = aligned_one_hot(y_true, logits || y_pred)
          labels = smoothed(labels, scores.shape.last) unless label_smoothing.zero?
          logs = logits ? NN.log_softmax(scores) : Math.log(clipped(normalized(scores)))
          -Math.reduce_sum(labels * logs, axis: -1)
        end

        def smoothed(labels, classes) = (labels * (1 - label_smoothing)) + label_smoothing.fdiv(classes)
        def normalized(scores) = scores / Math.reduce_sum(scores, axis: -1, keepdims: true)
      end

      # For labels that are class numbers.
      class SparseCategoricalCrossentropy < Loss
        settings from_logits: false
        fixed axis: -1, ignore_class: nil, label_smoothing: 0.0

        private

        def per_sample(y_true, y_pred)
          logits = logits_behind(y_pred, :Softmax) || Math.log(clipped(y_pred))
          NN.sparse_softmax_cross_entropy_with_logits(class_numbers(y_true, y_pred), logits)
        end
      end

      # A user's lambda.
      class Wrapped < Loss
        settings :function

        private

        def per_sample(y_true, y_pred) = tensor(function.call(cast_to(y_true, :float), y_pred))
      end
      private_constant :Wrapped

      SHORT_NAMES = {
        "mse" => "MeanSquaredError", "mae" => "MeanAbsoluteError", "mape" => "MeanAbsolutePercentageError",
        "msle" => "MeanSquaredLogarithmicError", "kld" => "KLDivergence", "bce" => "BinaryCrossentropy"
      }.freeze
      private_constant :SHORT_NAMES

      class << self
        # A Loss, from a name, a config or a lambda; nil stays nil.
        def get(identifier) = super.then { |loss| loss.nil? || loss.is_a?(Loss) ? loss : Wrapped.new(loss) }

        private

        def abstract = %i[Loss]
        def aliases = SHORT_NAMES
      end
    end
  end
end
