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

        # 1 where a score is above a threshold, along a new last axis that ends with a further 1.
        def self.above(scores, thresholds)
          above = Backend.floats(Tf.expand_dims(scores, -1) > thresholds)
          Tf.pad(above, [*[[0, 0]] * scores.num_dims, [0, 1]], constant_values: 1)
        end

        # The weights of the positive labels and of the negative ones, along a new first axis.
        def self.by_label(labels, weights)
          positive = Backend.cast_to(labels.ne(0), weights.dtype)
          Tf.stack([positive, 1 - positive]) * weights
        end

        # `counts` may have a last axis of labels, which each figure then has too.
        def initialize(metric, counts = State.of(metric).checkpointed["above"])
          @name = metric.name
          @counts = counts
        end

        def add(y_true, y_pred, sample_weight, thresholds)
          labels, scores = Targets.aligned(@name, y_true, y_pred)
          weights = Tf.reshape(Targets.weights_for(scores, sample_weight || 1), [-1])
          weights_by_label = Confusion.by_label(Tf.reshape(labels, [-1]), weights)
          columns = Confusion.above(Tf.reshape(scores, [-1]), thresholds)
          Tf.assign_add_variable_op(@counts, Linalg.matmul(weights_by_label, columns))
        end

        def precision = Math.divide_no_nan(true_positives, true_positives + false_positives)
        def recall = Math.divide_no_nan(true_positives, positives)
        def false_positive_rate = Math.divide_no_nan(false_positives, negatives)
        def specificity = Math.divide_no_nan(true_negatives, negatives)

        def positives = @counts[0, -1]
        def negatives = @counts[1, -1]
        def true_positives = @counts[0, ...-1]
        def false_positives = @counts[1, ...-1]
        def false_negatives = positives - true_positives
        def true_negatives = negatives - false_positives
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
    end
  end
end
