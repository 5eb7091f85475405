# frozen_string_literal: true

require_relative "column_totals"

module TensorFlow
  module Keras
    module Metrics
      # The share of the labels' variance that the predictions explain: 1 at best, and 0 for always
      # predicting the mean.
      #
      # @example
      #   Tf::Keras::Metrics::R2Score.new.call([[1], [3]], [[1], [2]]) # => 0.5
      class R2Score < Metric
        # Below this share of the sum of squares, a variance is only the error of rounding.
        ROUNDING = 1e-13
        private_constant :ROUNDING

        Declaration.write(self) do
          state_class ColumnTotals
          averages = %w[uniform_average variance_weighted_average]
          settings class_aggregation: ->(value, check) { value && check.choice(value, averages) },
                   num_regressors: ->(value, check) { check.number(check.integer(value), 0..) }
          best_mode "max"
        end

        def initialize(class_aggregation: "uniform_average", num_regressors: 0, **options) = super

        # How the columns' scores become one: `"uniform_average"` or `"variance_weighted_average"`.
        # nil keeps them apart.
        def class_aggregation = State.of(self)[:class_aggregation]

        # Above 0, the score is adjusted for this many inputs, once it has seen at least two samples
        # more than that.
        def num_regressors = State.of(self)[:num_regressors]

        # Takes in a batch of labels and predictions, both `[batch, columns]`.
        def update_state(y_true, y_pred, sample_weight: nil)
          state = State.of(self)
          labels, guesses, weights = state.table(y_true, y_pred, sample_weight)
          terms = [labels, Math.square(labels), Math.square(labels - guesses)]
          counted = Math.reduce_any(weights.ne(0), axis: 1, keepdims: true)
          samples = Tf.where(counted, Tf.ones_like(weights), 0)
          state.add([*terms.map { |term| term * weights }, weights, samples], guesses.shape.last)
        end

        # A scalar, or without a `class_aggregation` a score for each column.
        def result
          State.of(self).figure do |sum, squares, errors, weight, samples|
            spread = squares - Math.divide_no_nan(Math.square(sum), weight)
            spread = Tf.where(spread <= squares * ROUNDING, 0, spread)
            adjusted(aggregated(scores(errors, spread), spread), samples[0])
          end
        end

        private

        # Labels that never vary give 1 if they are met exactly, and otherwise 0.
        def scores(errors, spread)
          Tf.where(spread.eq(0), Backend.cast_to(errors.eq(0), :double), 1 - (errors / spread))
        end

        def aggregated(scores, spread)
          case class_aggregation
          when nil then scores
          when "uniform_average" then Math.reduce_mean(scores)
          else Math.reduce_sum(scores * spread) / Math.reduce_sum(spread)
          end
        end

        def adjusted(score, samples)
          return score if num_regressors.zero?

          freedom = samples - num_regressors - 1
          Tf.where(freedom > 0, 1 - ((1 - score) * (samples - 1) / freedom), score)
        end
      end
    end
  end
end
