# frozen_string_literal: true

module TensorFlow
  module Keras
    # The metrics that count true and false positives.
    module Metrics
      # Keeps the counts at each of `cuts`.
      class Confusion < Metric
        def initialize(...)
          super
          # The weight of the positives and of the negatives above each cut, and then that of all.
          @above = add_variable(shape: [2, cuts.size + 1], name: "above")
        end

        def update_state(y_true, y_pred, sample_weight: nil)
          labels, scores = aligned(y_true, y_pred)
          weights = Tf.reshape(weights_for(scores, sample_weight || 1), [-1])
          positive = Tf.reshape(cast_to(labels.ne(0), :float), [-1])
          above_cuts = cast_to(Tf.reshape(probabilities(scores), [-1, 1]) > cuts, :float)
          above = Tf.pad(above_cuts, [[0, 0], [0, 1]], constant_values: 1)
          add(@above, Linalg.matmul(Tf.stack([positive, 1 - positive]) * weights, above))
        end

        # @api private
        def best_mode = "max"

        private

        def probabilities(scores) = scores
        def true_positives = @above[0, ...-1]
        def false_positives = @above[1, ...-1]
        def recall = Math.divide_no_nan(true_positives, @above[0, -1])
      end

      # Those with one result for each threshold.
      class Thresholded < Confusion
        settings thresholds: nil
        fixed top_k: nil, class_id: nil

        def result = thresholds.is_a?(Array) && thresholds.size > 1 ? ratios : ratios[0]

        private

        def cuts = [*(thresholds || 0.5)].map { |cut| number(:thresholds, cut, 0..1).to_f }
      end

      # How many of the predicted positives are true.
      class Precision < Thresholded
        private

        def ratios = Math.divide_no_nan(true_positives, true_positives + false_positives)
      end

      # How many of the true positives are found.
      class Recall < Thresholded
        private

        def ratios = recall
      end

      # The area under the ROC curve.
      class AUC < Confusion
        settings num_thresholds: 200
        keyword_settings from_logits: false
        fixed curve: "ROC", summation_method: "interpolation", multi_label: false, num_labels: nil, label_weights: nil,
              thresholds: nil

        def result
          false_rate = Math.divide_no_nan(false_positives, @above[1, -1])
          Math.reduce_sum((false_rate[...-1] - false_rate[1..]) * (recall[...-1] + recall[1..])) / 2
        end

        private

        def probabilities(scores) = from_logits ? Math.sigmoid(scores) : scores

        def cuts
          steps = number(:num_thresholds, count(:num_thresholds, num_thresholds), 2..100_000) - 1
          [-EPSILON, *(1...steps).map { |step| step.fdiv(steps) }, 1 + EPSILON]
        end
      end

      private_constant :Confusion, :Thresholded
    end
  end
end
