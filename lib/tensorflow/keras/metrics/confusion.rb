# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # A metric's counts of true and false positives, at each of its thresholds.
      #
      # They are one variable. Its rows are for the positive and for the negative labels. Each
      # column has the weight of those whose score is above one threshold, and the last that of them
      # all.
      class Confusion
        def self.set_up(metric, threshold_count)
          counts = metric.add_variable(shape: [2, threshold_count + 1], name: "above")
          State.of(metric).checkpointed["above"] = counts
        end

        # From a value for each threshold. A single threshold gives a scalar.
        def self.figure(values) = values.shape == [1] ? values[0] : values

        def initialize(metric)
          @name = metric.name
          @counts = State.of(metric).checkpointed["above"]
        end

        def add(y_true, y_pred, sample_weight, thresholds)
          labels, scores = Targets.aligned(@name, y_true, y_pred)
          weights = Tf.reshape(Targets.weights_for(scores, sample_weight || 1), [-1])
          positive = Tf.reshape(Backend.floats(labels.ne(0)), [-1])
          weights_by_label = Tf.stack([positive, 1 - positive]) * weights
          above = Backend.floats(Tf.reshape(scores, [-1, 1]) > thresholds)
          columns = Tf.pad(above, [[0, 0], [0, 1]], constant_values: 1)
          Tf.assign_add_variable_op(@counts, Linalg.matmul(weights_by_label, columns))
        end

        def precision = Math.divide_no_nan(true_positives, true_positives + false_positives)
        def recall = Math.divide_no_nan(true_positives, @counts[0, -1])
        def false_positive_rate = Math.divide_no_nan(false_positives, @counts[1, -1])
        def specificity = Math.divide_no_nan(true_negatives, @counts[1, -1])

        def true_positives = @counts[0, ...-1]
        def false_positives = @counts[1, ...-1]
        def false_negatives = @counts[0, -1] - true_positives
        def true_negatives = @counts[1, -1] - false_positives
      end
      private_constant :Confusion

      # What Precision, Recall and the four counts share.
      class Thresholded < Metric
        Declaration.write(self) do
          each_from_0_to_1 = lambda do |value, check|
            [*(value || [])].each { |threshold| check.number(threshold, 0..1) }
            value
          end
          settings thresholds: each_from_0_to_1
          fixed top_k: nil, class_id: nil
          best_mode "max"
        end

        def initialize(thresholds: nil, **options)
          super
          Confusion.set_up(self, [*(thresholds || 0.5)].size)
        end

        # The score above which a prediction is positive: nil for 0.5, a number, or an Array for a
        # result at each.
        def thresholds = State.of(self)[:thresholds]

        # Takes in a batch of labels and scores.
        def update_state(y_true, y_pred, sample_weight: nil)
          all = [*(thresholds || 0.5)].map(&:to_f)
          Confusion.new(self).add(y_true, y_pred, sample_weight, all)
        end
      end
      private_constant :Thresholded

      # How many of the predicted positives are true.
      #
      # @example
      #   Tf::Keras::Metrics::Precision.new.call([1, 0, 1], [0.9, 0.8, 0.1]) # => 0.5
      class Precision < Thresholded
        # A scalar, or with several thresholds a share for each.
        def result = Confusion.figure(Confusion.new(self).precision)
      end

      # How many of the positive labels are found.
      #
      # @example
      #   Tf::Keras::Metrics::Recall.new([0.05, 0.5]).call([1, 1], [0.9, 0.1]) # => [1.0, 0.5]
      class Recall < Thresholded
        # A scalar, or with several thresholds a share for each.
        def result = Confusion.figure(Confusion.new(self).recall)
      end

      # The area under the ROC curve, estimated at evenly spaced thresholds.
      #
      # @example
      #   Tf::Keras::Metrics::AUC.new.call([0, 1], [0.3, 0.6]) # => 1.0
      class AUC < Metric
        Declaration.write(self) do
          settings num_thresholds: ->(value, check) { check.number(check.count(value), 2..100_000) }
          keyword_settings from_logits: :any
          fixed curve: "ROC", summation_method: "interpolation", multi_label: false,
                num_labels: nil, label_weights: nil, thresholds: nil
          best_mode "max"
        end

        def initialize(num_thresholds: 200, from_logits: false, **options)
          super
          Confusion.set_up(self, num_thresholds)
        end

        # How many points the curve has.
        def num_thresholds = State.of(self)[:num_thresholds]

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]

        # Takes in a batch of labels and scores.
        def update_state(y_true, y_pred, sample_weight: nil)
          steps = num_thresholds - 1
          inner = (1...steps).map { |step| step.fdiv(steps) }
          thresholds = [-Backend::EPSILON, *inner, 1 + Backend::EPSILON]
          scores = from_logits ? Math.sigmoid(Backend.floats(y_pred)) : y_pred
          Confusion.new(self).add(y_true, scores, sample_weight, thresholds)
        end

        # The area so far, as a sum of trapezoids.
        def result
          counts = Confusion.new(self)
          x = counts.false_positive_rate
          y = counts.recall
          Math.reduce_sum((x[...-1] - x[1..]) * (y[...-1] + y[1..])) / 2
        end
      end
    end
  end
end
