# frozen_string_literal: true

require_relative "classes"
require_relative "confusion"

module TensorFlow
  module Keras
    module Metrics
      # The best value of one rate, among the thresholds at which another is high enough.
      class TradeOff < Metric
        Declaration.write(self) do
          not_too_many = ->(value, check) { check.number(check.count(value), 1..100_000) }
          settings num_thresholds: not_too_many, class_id: Classes.method(:id)
          best_mode "max"
        end

        def initialize(num_thresholds: 200, class_id: nil, **options)
          super
          Confusion.set_up(self, num_thresholds)
        end

        # How many evenly spaced thresholds it tries. A single one is 0.5.
        def num_thresholds = State.of(self)[:num_thresholds]

        # The one place along the last axis that it looks at, or nil for all.
        def class_id = State.of(self)[:class_id]

        # Takes in a batch of labels and scores.
        def update_state(y_true, y_pred, sample_weight: nil)
          labels, scores = Targets.aligned(name, y_true, y_pred)
          labels, scores = Classes.chosen(self, labels, scores)
          Confusion.new(self).add(labels, Math.minimum(scores, 1), sample_weight, thresholds)
        end

        private

        def thresholds
          steps = num_thresholds - 1
          steps.zero? ? [0.5] : (0..steps).map { |step| step.fdiv(steps) }
        end

        # The two rates are methods of Confusion.
        def best(rate, other, at_least:)
          counts = Confusion.new(self)
          allowed = counts.public_send(other) >= at_least
          Math.reduce_max(Tf.where(allowed, counts.public_send(rate), 0))
        end
      end
      private_constant :TradeOff

      # The best precision at any threshold whose recall is at least the given one.
      #
      # @example
      #   Tf::Keras::Metrics::PrecisionAtRecall.new(1).call([1, 0, 0], [0.6, 0.8, 0.1]) # => 0.5
      class PrecisionAtRecall < TradeOff
        Declaration.write(self) do
          settings recall: 0..1
          by_position :recall, :num_thresholds, :class_id
        end

        def initialize(recall, **options)
          super(recall:, **options)
        end

        # The least share of the positive labels that must be found.
        def recall = State.of(self)[:recall]

        # The best so far, or 0 if no threshold will do.
        def result = best(:precision, :recall, at_least: recall)
      end

      # The best recall at any threshold whose precision is at least the given one.
      class RecallAtPrecision < TradeOff
        Declaration.write(self) do
          settings precision: 0..1
          by_position :precision, :num_thresholds, :class_id
        end

        def initialize(precision, **options)
          super(precision:, **options)
        end

        # The least share of the predicted positives that must be true.
        def precision = State.of(self)[:precision]

        # The best so far, or 0 if no threshold will do.
        def result = best(:recall, :precision, at_least: precision)
      end

      # The best sensitivity at any threshold whose specificity is at least the given one.
      class SensitivityAtSpecificity < TradeOff
        Declaration.write(self) do
          settings specificity: 0..1
          by_position :specificity, :num_thresholds, :class_id
        end

        def initialize(specificity, **options)
          super(specificity:, **options)
        end

        # The least share of the negative labels that must be predicted as negative.
        def specificity = State.of(self)[:specificity]

        # The best so far, or 0 if no threshold will do.
        def result = best(:recall, :specificity, at_least: specificity)
      end

      # The best specificity at any threshold whose sensitivity is at least the given one.
      class SpecificityAtSensitivity < TradeOff
        Declaration.write(self) do
          settings sensitivity: 0..1
          by_position :sensitivity, :num_thresholds, :class_id
        end

        def initialize(sensitivity, **options)
          super(sensitivity:, **options)
        end

        # The least share of the positive labels that must be found.
        def sensitivity = State.of(self)[:sensitivity]

        # The best so far, or 0 if no threshold will do.
        def result = best(:specificity, :recall, at_least: sensitivity)
      end
    end
  end
end
