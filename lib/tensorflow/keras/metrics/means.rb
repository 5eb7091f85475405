# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # The weighted sum of all values.
      #
      # @example
      #   Tf::Keras::Metrics::Sum.new.call([1, 2], sample_weight: [1, 10]) # => 21.0
      class Sum < Metric
        def initialize(name: nil, **options)
          super
          State.of(self).checkpointed["total"] = add_variable(name: "total")
        end

        # Takes in a batch of values.
        def update_state(values, sample_weight: nil)
          mask = Masks.of(values)
          values = Backend.floats(values)
          values *= Targets.masked_weights(values, sample_weight, mask) if sample_weight
          Tf.assign_add_variable_op(State.of(self).checkpointed["total"], Math.reduce_sum(values))
        end

        # The sum so far.
        def result = State.of(self).checkpointed["total"].read_value
      end

      # The weighted mean of all values.
      #
      # @example
      #   Tf::Keras::Metrics::Mean.new.call([1, 2]) # => 1.5
      class Mean < Sum
        def initialize(name: nil, **options)
          super
          State.of(self).checkpointed["count"] = add_variable(name: "count")
        end

        # Takes in a batch of values.
        def update_state(values, sample_weight: nil)
          values = Backend.floats(values)
          super(values, sample_weight:)
          weights = sample_weight && Targets.masked_weights(values, sample_weight, Masks.of(values))
          amount = weights ? Math.reduce_sum(weights) : Targets.size_of(values)
          Tf.assign_add_variable_op(State.of(self).checkpointed["count"], amount)
        end

        # The mean so far, or 0 before any values.
        def result = Math.divide_no_nan(*State.of(self).checkpointed.values_at("total", "count"))
      end

      # The mean of what a subclass's `per_sample(y_true, y_pred)` gives.
      class Comparison < Mean
        # Takes in a batch of labels and predictions, without the steps that `y_pred` has masked.
        def update_state(y_true, y_pred, sample_weight: nil)
          values = Backend.floats(per_sample(Backend.tensor(y_true), Backend.tensor(y_pred)))
          mask = Masks.of(y_pred)
          sample_weight = Targets.masked_weights(values, sample_weight, mask) if mask
          super(values, sample_weight:)
        end
      end
      private_constant :Comparison

      # The mean of what a lambda of labels and predictions gives.
      #
      # @example
      #   metric = Tf::Keras::Metrics::MeanMetricWrapper.new(->(label, guess) { guess - label })
      #   metric.call([1.0, 2.0], [2.0, 4.0]) # => 1.5
      class MeanMetricWrapper < Comparison
        Declaration.write(self) do
          settings fn: ->(value, _) { Saving::CustomObject.revive_registered(value) }
          runs_user_code
          best_mode { |metric| "min" if metric.fn.is_a?(Losses::Loss) }
        end

        def initialize(fn, **options)
          super(fn:, **options)
        end

        # The lambda, or anything else with a `call`.
        def fn = State.of(self)[:fn]

        private

        def per_sample(y_true, y_pred) = fn.call(Backend.floats(y_true), y_pred)
      end
    end
  end
end
