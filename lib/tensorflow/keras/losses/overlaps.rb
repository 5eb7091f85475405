# frozen_string_literal: true

module TensorFlow
  module Keras
    module Losses
      # What Dice and Tversky share. A subclass defines `overlap(labels, scores)`, from 0 to 1.
      class OverlapLoss < Loss
        Declaration.write(self) do
          one_or_more = lambda do |value, check|
            [*value].each { |axis| check.integer(axis) }
            value
          end
          keyword_settings axis: one_or_more
          labels 0..1, "from 0 to 1"
        end

        def initialize(axis: nil, **options) = super

        # The axis or axes that one mask spans. With nil, the whole batch is one mask.
        def axis = State.of(self)[:axis]

        # As for any loss. Where the whole batch is one mask, each sample has the loss of that.
        def call(y_true, y_pred, sample_weight: nil)
          return super if axis || sample_weight.nil?

          weights = Backend.floats(sample_weight)
          return super(y_true, y_pred) * weights if reduction == "none"

          weight = reduction == "sum" ? Math.reduce_sum(weights) : Math.reduce_mean(weights)
          super(y_true, y_pred, sample_weight: weight)
        end

        private

        def per_sample(y_true, y_pred)
          1 - overlap(*Targets.aligned_as_keras(name, y_true, y_pred))
        end

        def area(mask) = Math.reduce_sum(mask, axis:)
      end
      private_constant :OverlapLoss

      # For segmentation: 1 less the area that the true and the predicted mask share, over their
      # mean area.
      #
      # @example
      #   Tf::Keras::Losses::Dice.new.call([[1, 1, 0]], [[0, 1, 1]]) # => 0.5
      class Dice < OverlapLoss
        private

        def overlap(labels, scores)
          area(labels * scores) * 2 / (area(labels) + area(scores) + Backend::EPSILON)
        end
      end

      # Dice with a weight for each of the two kinds of error.
      #
      # @example
      #   Tf::Keras::Losses::Tversky.new(alpha: 3).call([[1, 0]], [[1, 1]]) # => 0.75
      class Tversky < OverlapLoss
        Declaration.write(self) { settings alpha: :number, beta: :number }

        def initialize(alpha: 0.5, beta: 0.5, **options) = super

        # The weight of false positives.
        def alpha = State.of(self)[:alpha]

        # The weight of false negatives.
        def beta = State.of(self)[:beta]

        private

        def overlap(labels, scores)
          shared = area(labels * scores)
          errors = (area((1 - labels) * scores) * alpha) + (area(labels * (1 - scores)) * beta)
          shared / (shared + errors + Backend::EPSILON)
        end
      end
    end
  end
end
