# frozen_string_literal: true

require_relative "column_totals"

module TensorFlow
  module Keras
    module Metrics
      # What F1Score and FBetaScore share.
      class FScore < Metric
        # A row of zeros has no likeliest class.
        LEAST_SCORE = 1e-9
        private_constant :LEAST_SCORE

        Declaration.write(self) do
          state_class ColumnTotals
          averages = %w[micro macro weighted]
          # Python loads only a Float as the threshold.
          settings average: ->(value, check) { value && check.choice(value, averages) },
                   threshold: ->(value, check) { value && check.positive_share(value).to_f }
          best_mode "max"
        end

        def initialize(average: nil, threshold: nil, **options) = super

        # How the classes' scores become one. `"micro"` pools their counts, `"macro"` takes their
        # mean, and `"weighted"` weights that by each class's labels. nil keeps them apart.
        def average = State.of(self)[:average]

        # The score above which a class is predicted. With nil, only the likeliest class is.
        def threshold = State.of(self)[:threshold]

        # Takes in a batch of one-hot or multi-hot labels and of scores, both `[batch, classes]`.
        def update_state(y_true, y_pred, sample_weight: nil)
          state = State.of(self)
          labels, scores, weights = state.table(y_true, y_pred, sample_weight)
          classes = scores.shape.last
          warn_of_lone_class if classes == 1 && !threshold && state.variables_pending?
          predicted = Backend.cast_to(chosen(Backend.floats(scores)), :double) * weights
          state.add([predicted * labels, predicted, labels * weights], classes)
        end

        # A scalar, or without an `average` a score for each class.
        def result
          State.of(self).figure do |*counts|
            counts = counts.map { |count| Math.reduce_sum(count) } if average == "micro"
            averaged(score(*counts), counts.last)
          end
        end

        private

        def chosen(scores)
          return scores > threshold if threshold

          likeliest = scores >= Math.reduce_max(scores, axis: -1, keepdims: true)
          likeliest & (Math.abs(scores) > LEAST_SCORE)
        end

        def score(found, predicted, labelled)
          weight = State.of(self).settings.fetch(:beta, 1)**2
          Math.divide_no_nan(found * (1 + weight), (labelled * weight) + predicted)
        end

        def averaged(scores, labelled)
          case average
          when "macro" then Math.reduce_mean(scores)
          when "weighted"
            Math.divide_no_nan(Math.reduce_sum(scores * labelled), Math.reduce_sum(labelled))
          else scores
          end
        end

        def warn_of_lone_class
          warn "#{name} has one class, which is always the likeliest; pass threshold: 0.5"
        end
      end
      private_constant :FScore

      # The harmonic mean of precision and recall.
      #
      # @example
      #   f1 = Tf::Keras::Metrics::F1Score.new(threshold: 0.5)
      #   f1.call([[1, 1], [0, 1]], [[0.9, 0.9], [0.1, 0.1]]) # => [1.0, 0.6667]
      class F1Score < FScore
      end

      # As F1Score, but recall counts `beta` times as much as precision.
      class FBetaScore < FScore
        Declaration.write(self) do
          # Python loads only a Float.
          above_zero = lambda do |value, check|
            check.number(value).positive? ? value.to_f : check.refuse(value, "above 0")
          end
          settings beta: above_zero
          by_position :average, :beta, :threshold
        end

        def initialize(average: nil, beta: 1.0, threshold: nil, name: "fbeta_score", **options)
          super
        end

        # How many times as much recall counts as precision.
        def beta = State.of(self)[:beta]
      end
    end
  end
end
