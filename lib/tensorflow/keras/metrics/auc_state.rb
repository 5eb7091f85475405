# frozen_string_literal: true

require_relative "column_totals"
require_relative "confusion"
require_relative "curve"

module TensorFlow
  module Keras
    module Metrics
      # The counts of an AUC. They are a Confusion of all labels together, or with `multi_label:`
      # the totals of a column for each.
      class AUCState < ColumnTotals
        def count(y_true, y_pred, sample_weight)
          labels, scores = Targets.aligned(name, y_true, y_pred)
          check_label_count(scores)
          scores = Math.sigmoid(scores) if self[:from_logits]
          # Keras clips only where the thresholds are evenly spaced.
          scores = Tf.clip_by_value(scores, 0, 1) if evenly_spaced?
          return count_apart(labels, scores, sample_weight) if self[:multi_label]

          weights = Targets.weights_for(scores, sample_weight || 1)
          weights *= self[:label_weights] if self[:label_weights]
          Confusion.new(owner).add(labels, scores, weights, thresholds)
        end

        def area
          return area_of(Confusion.new(owner)) unless self[:multi_label]

          figure { |*rows| mean_of_labels(area_of(Confusion.new(owner, Tf.stack(rows)))) }
        end

        def curve = self[:curve] || "ROC"
        def summation_method = self[:summation_method] || "interpolation"
        def variables_pending? = self[:multi_label] ? super : false

        private

        # All scores from 0 to 1 lie between the first and the last.
        def thresholds
          [-Backend::EPSILON, *(self[:thresholds] || even_thresholds), 1 + Backend::EPSILON]
        end

        def even_thresholds
          steps = self[:num_thresholds] - 1
          (1...steps).map { |step| step.fdiv(steps) }
        end

        def evenly_spaced?
          given = self[:thresholds]
          given.nil? || given.zip(even_thresholds).all? { |own, even| (own - even).abs < 1e-6 }
        end

        def check_label_count(scores)
          found = scores.shape.last if scores.num_dims > 1
          expected = {num_labels: self[:num_labels], label_weights: self[:label_weights]&.size}
          option, count = expected.compact.find { |_, own| own != found }
          return unless option

          Backend.invalid!("#{name}: #{option} is for #{count} labels, and the predictions have " \
                           "shape #{scores.shape}")
        end

        def count_apart(y_true, y_pred, sample_weight)
          labels, scores, weights = table(y_true, y_pred, sample_weight)
          above = Backend.cast_to(Confusion.above(Backend.floats(scores), thresholds), :double)
          # By kind of label, sample, column and threshold.
          sums = Tf.einsum("ksc,sct->ktc", Confusion.by_label(labels, weights), above)
          add_sums(sums, [2, self[:num_thresholds] + 1, scores.shape.last])
        end

        def area_of(counts) = Curve.new(counts).area(curve, summation_method)

        def mean_of_labels(areas)
          weights = Backend.tensor(self[:label_weights] || 1, :double) * Tf.ones_like(areas)
          Math.divide_no_nan(Math.reduce_sum(areas * weights), Math.reduce_sum(weights))
        end
      end
      private_constant :AUCState
    end
  end
end
