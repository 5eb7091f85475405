# frozen_string_literal: true

module TensorFlow
  module Keras
    module Losses
      # The mean of `(label - prediction)**2`. Its short name is "mse".
      #
      # @example
      #   Tf::Keras::Losses::MeanSquaredError.new.call([[0, 0]], [[1, 3]]) # => 5.0
      class MeanSquaredError < Loss
        Declaration.write(self) { short_names "mse" }

        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            Math.square(label - guess)
          end
        end
      end

      # The mean of `abs(label - prediction)`. Its short name is "mae".
      class MeanAbsoluteError < Loss
        Declaration.write(self) { short_names "mae" }

        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) { |label, guess| Math.abs(label - guess) }
        end
      end

      # The mean size of the error, in per cent of the label. Its short name is "mape".
      class MeanAbsolutePercentageError < Loss
        Declaration.write(self) { short_names "mape" }

        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            Math.abs((label - guess) / Math.maximum(Math.abs(label), Backend::EPSILON)) * 100
          end
        end
      end

      # The mean of `(log(prediction + 1) - log(label + 1))**2`. Its short name is "msle".
      class MeanSquaredLogarithmicError < Loss
        Declaration.write(self) { short_names "msle" }

        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |*pair|
            label, guess = pair.map { |x| Math.log(Math.maximum(x, Backend::EPSILON) + 1) }
            Math.square(guess - label)
          end
        end
      end

      # The mean of `log(cosh(prediction - label))`.
      class LogCosh < Loss
        private

        # In a form that does not overflow.
        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            guess - label + Math.softplus((label - guess) * 2) - ::Math.log(2)
          end
        end
      end

      # Half the squared error near the label, and a straight line further out.
      #
      # @example
      #   Tf::Keras::Losses::Huber.new(delta: 1.0).call([[0]], [[3]]) # => 2.5
      class Huber < Loss
        Declaration.write(self) { settings delta: :any }

        def initialize(delta: 1.0, **options) = super

        # The size of the error at which the curve becomes straight.
        def delta = State.of(self)[:delta]

        private

        def per_sample(y_true, y_pred)
          Targets.mean_per_sample(name, y_true, y_pred) do |label, guess|
            error = Math.abs(label - guess)
            Tf.where(error <= delta, Math.square(error) * 0.5, (error * delta) - (0.5 * (delta**2)))
          end
        end
      end

      # The cosine of the angle between label and prediction, negated: -1 where they point the same
      # way.
      class CosineSimilarity < Loss
        Declaration.write(self) { settings axis: :any }

        def initialize(axis: -1, **options) = super

        # The axis along which the vectors lie.
        def axis = State.of(self)[:axis]

        private

        def per_sample(y_true, y_pred)
          pair = Targets.aligned(name, y_true, y_pred)
          label, guess = pair.map { |x| Math.l2_normalize(x, axis:) }
          -Math.reduce_sum(label * guess, axis:)
        end
      end
    end
  end
end
