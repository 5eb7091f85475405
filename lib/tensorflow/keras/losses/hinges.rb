# frozen_string_literal: true

module TensorFlow
  module Keras
    module Losses
      # What Hinge and SquaredHinge share.
      class MarginLoss < Loss
        Declaration.write(self) { labels(-1..1, "of -1 or 0, and 1") }

        private

        # Labels that are all 0 or 1 stand for -1 and 1.
        def shortfall(label, guess)
          binary = Tf.reduce_all(label.eq(0) | label.eq(1))
          sign = Tf.where(binary, (label * 2) - 1, label)
          Math.maximum(1 - (sign * guess), 0)
        end
      end
      private_constant :MarginLoss

      # The mean of `max(1 - label * prediction, 0)`, for labels of -1 or 0, and 1.
      #
      # @example
      #   Tf::Keras::Losses::Hinge.new.call([[1]], [[0.25]]) # => 0.75
      class Hinge < MarginLoss
        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) { |label, guess| shortfall(label, guess) }
        end
      end

      # The mean of `max(1 - label * prediction, 0)**2`, for labels of -1 or 0, and 1.
      class SquaredHinge < MarginLoss
        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            Math.square(shortfall(label, guess))
          end
        end
      end

      # For one-hot labels: how far the right class's score is from leading all others by 1.
      #
      # @example
      #   Tf::Keras::Losses::CategoricalHinge.new.call([[0, 1]], [[0.5, 0.75]]) # => 0.75
      class CategoricalHinge < Loss
        Declaration.write(self) { labels 0..1, "that are one-hot" }

        private

        def per_sample(y_true, y_pred)
          labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
          right = Math.reduce_sum(labels * scores, axis: -1)
          rival = Math.reduce_max((1 - labels) * scores, axis: -1)
          Math.maximum(rival - right + 1, 0)
        end
      end
    end
  end
end
