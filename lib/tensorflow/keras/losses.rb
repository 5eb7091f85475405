# frozen_string_literal: true

require_relative "targets"

module TensorFlow
  module Keras
    # Losses. `compile` also takes their names, and any lambda from labels and predictions to a loss
    # for each sample.
    module Losses
      # A Loss, from a name, a config or a lambda. nil stays nil.
      #
      # @example
      #   Tf::Keras::Losses.get(:mse).call([[1, 2]], [[1, 4]]) # => 2.0
      def self.get(identifier)
        loss = Catalog.new(self).get(identifier)
        loss.nil? || loss.is_a?(Loss) ? loss : Wrapped.new(loss)
      end

      # What all losses share. A subclass defines `per_sample(y_true, y_pred)`.
      class Loss
        include Configurable
        extend Constructible

        Declaration.write(self) do
          unlisted
          reductions = %w[sum_over_batch_size sum mean mean_with_sample_weight none]
          keyword_settings name: :label,
                           reduction: ->(value, check) { check.choice(value || "none", reductions) }
          ignored :dtype
        end

        # Every loss takes these options.
        def initialize(name: nil, reduction: "sum_over_batch_size", **settings)
          State.configure(self, {name:, reduction:, **settings})
        end

        # Its name, which is by default that of its class in snake case.
        def name = State.of(self)[:name]

        # How the samples' losses become one. `"sum_over_batch_size"` and `"mean"` divide their sum
        # by their number, and `"mean_with_sample_weight"` by the sum of the weights. The others are
        # `"sum"` and `"none"`.
        def reduction = State.of(self)[:reduction]

        # A scalar, or with `reduction: "none"` a loss for each sample. Steps that the mask of
        # `y_pred` hides do not count.
        def call(y_true, y_pred, sample_weight: nil)
          values = per_sample(Backend.tensor(y_true), Backend.floats(y_pred))
          weights = Targets.masked_weights(values, sample_weight, MaskWeights.of(self, y_pred))
          values *= weights if weights
          return values if reduction == "none"

          total = Math.reduce_sum(values)
          return total if reduction == "sum"

          by_weight = weights && reduction == "mean_with_sample_weight"
          Math.divide_no_nan(total, by_weight ? Math.reduce_sum(weights) : Targets.size_of(values))
        end
      end

      # A mask as the weights of a loss.
      module MaskWeights
        # nil without a mask. For a plain mean they average 1, which leaves the masked steps out of
        # its divisor.
        def self.of(loss, y_pred)
          mask = Masks.of(y_pred)
          return mask unless mask && %w[mean sum_over_batch_size].include?(loss.reduction)

          weights = Backend.floats(mask)
          Math.divide_no_nan(weights, Math.reduce_mean(weights))
        end
      end
      private_constant :MaskWeights

      # A user's lambda.
      class Wrapped < Loss
        Declaration.write(self) do
          settings function: :any
          runs_user_code
        end

        def initialize(function, **options)
          super(function:, **options)
        end

        private

        def per_sample(y_true, y_pred)
          Backend.tensor(State.of(self)[:function].call(Backend.floats(y_true), y_pred))
        end
      end
      private_constant :Wrapped

      Catalog.require_folder("losses")
    end
  end
end
