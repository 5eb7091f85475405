# frozen_string_literal: true

require_relative "means"

module TensorFlow
  module Keras
    module Metrics
      # The mean of the loss that a subclass declares. That loss gets the metric's settings.
      class MeanLoss < Comparison
        Declaration.write(self) do
          fixed axis: -1
          best_mode "min"
        end

        private

        def per_sample(y_true, y_pred)
          state = State.of(self)
          state.declaration.mean_of.new(reduction: "none", **state.settings).call(y_true, y_pred)
        end
      end
      private_constant :MeanLoss

      # The mean of Losses::MeanSquaredError. Its short name is "mse".
      class MeanSquaredError < MeanLoss
        Declaration.write(self) { mean_of Losses::MeanSquaredError }
      end

      # The square root of the mean squared error. Its short name is "rmse".
      #
      # @example
      #   Tf::Keras::Metrics::RootMeanSquaredError.new.call([[0], [0]], [[1], [7]]) # => 5.0
      class RootMeanSquaredError < MeanSquaredError
        Declaration.write(self) { short_names "rmse" }

        # Takes in a batch of labels and predictions. As in Keras, masked steps count too.
        def update_state(y_true, y_pred, sample_weight: nil)
          super(y_true, Masks.of(y_pred) ? Tf.identity(y_pred) : y_pred, sample_weight:)
        end

        # The root over all batches so far.
        def result = Math.sqrt(super)
      end

      # The mean of Losses::MeanAbsoluteError. Its short name is "mae".
      class MeanAbsoluteError < MeanLoss
        Declaration.write(self) { mean_of Losses::MeanAbsoluteError }
      end

      # The mean of Losses::MeanAbsolutePercentageError. Its short name is "mape".
      class MeanAbsolutePercentageError < MeanLoss
        Declaration.write(self) { mean_of Losses::MeanAbsolutePercentageError }
      end

      # The mean of Losses::MeanSquaredLogarithmicError. Its short name is "msle".
      class MeanSquaredLogarithmicError < MeanLoss
        Declaration.write(self) { mean_of Losses::MeanSquaredLogarithmicError }
      end

      # The mean of Losses::Hinge.
      class Hinge < MeanLoss
        Declaration.write(self) { mean_of Losses::Hinge }
      end

      # The mean of Losses::SquaredHinge.
      class SquaredHinge < MeanLoss
        Declaration.write(self) { mean_of Losses::SquaredHinge }
      end

      # The mean of Losses::CategoricalHinge.
      class CategoricalHinge < MeanLoss
        Declaration.write(self) { mean_of Losses::CategoricalHinge }
      end

      # The mean of Losses::LogCosh.
      class LogCoshError < MeanLoss
        Declaration.write(self) { mean_of Losses::LogCosh }

        def initialize(name: "logcosh", **options) = super
      end

      # The mean cosine of the angle between label and prediction: 1 where they point the same way.
      #
      # @example
      #   Tf::Keras::Metrics::CosineSimilarity.new.call([[0, 1]], [[4, 3]]) # => 0.6
      class CosineSimilarity < MeanLoss
        Declaration.write(self) do
          keyword_settings axis: :integer
          mean_of Losses::CosineSimilarity
          best_mode "max"
        end

        def initialize(axis: -1, **options) = super

        # The axis along which the vectors lie.
        def axis = State.of(self)[:axis]

        private

        def per_sample(y_true, y_pred) = -super
      end

      # The mean of Losses::Poisson.
      class Poisson < MeanLoss
        Declaration.write(self) { mean_of Losses::Poisson }
      end

      # The mean of Losses::KLDivergence. Its short name is "kld".
      class KLDivergence < MeanLoss
        Declaration.write(self) { mean_of Losses::KLDivergence }
      end

      # The mean of Losses::BinaryCrossentropy. Its short name is "bce".
      class BinaryCrossentropy < MeanLoss
        Declaration.write(self) do
          keyword_settings from_logits: :any, label_smoothing: :any
          mean_of Losses::BinaryCrossentropy
        end

        def initialize(from_logits: false, label_smoothing: 0.0, **options) = super

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]

        # How far the labels are moved towards an even spread, from 0 to 1.
        def label_smoothing = State.of(self)[:label_smoothing]
      end

      # The mean of Losses::CategoricalCrossentropy.
      class CategoricalCrossentropy < MeanLoss
        Declaration.write(self) do
          keyword_settings from_logits: :any, label_smoothing: :any
          mean_of Losses::CategoricalCrossentropy
        end

        def initialize(from_logits: false, label_smoothing: 0.0, **options) = super

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]

        # How far the labels are moved towards an even spread, from 0 to 1.
        def label_smoothing = State.of(self)[:label_smoothing]
      end

      # The mean of Losses::SparseCategoricalCrossentropy.
      class SparseCategoricalCrossentropy < MeanLoss
        Declaration.write(self) do
          keyword_settings from_logits: :any
          mean_of Losses::SparseCategoricalCrossentropy
        end

        def initialize(from_logits: false, **options) = super

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]
      end
    end
  end
end
