# frozen_string_literal: true

require_relative "targets"

module TensorFlow
  module Keras
    # Metrics gather over batches: `update_state`, then `result`, then `reset_state`.
    module Metrics
      extend Catalog

      # A subclass makes its state with `add_variable`, and defines `update_state` and `result`.
      class Metric < Module
        include Configurable
        include Targets

        keyword_settings name: nil
        fixed dtype: "float32"

        def initialize(*arguments, **options)
          configure(arguments, options)
          super(name: @settings[:name])
        end

        # Updates it, and returns the result so far.
        def call(...) = update_state(...).then { result }

        # Sets all of its variables to zero.
        def reset_state = variables.each { |variable| variable.assign(Tf.zeros_like(variable)) }.then { nil }
        def reset_states = reset_state

        # Makes a float32 variable of zeros, which `reset_state` clears once an instance variable holds it.
        def add_variable(shape: [], name: nil) = Variable.new(Tf.zeros(shape, dtype: :float), name:, trainable: false)

        # @api private
        # "max" if more is better, "min" if less is, and nil if only its user knows.
        def best_mode = nil

        private

        def setting(name, value) = name == :name ? (value || Tracking::Tree.snake_case(self.class)).to_s : value
        def add(variable, amount) = Tf.assign_add_variable_op(variable, amount)
      end

      # The weighted sum of all values.
      class Sum < Metric
        def initialize(...)
          super
          @total = add_variable(name: "total")
        end

        def update_state(values, sample_weight: nil)
          values = cast_to(values, :float)
          add(@total, Math.reduce_sum(sample_weight ? values * weights_for(values, sample_weight) : values))
        end

        def result = @total.read_value
      end

      # The weighted mean of all values.
      class Mean < Sum
        def initialize(...)
          super
          @count = add_variable(name: "count")
        end

        def update_state(values, sample_weight: nil)
          super(values = cast_to(values, :float), sample_weight:)
          add(@count, sample_weight ? Math.reduce_sum(weights_for(values, sample_weight)) : size_of(values))
        end

        def result = Math.divide_no_nan(@total, @count)
      end

      # The mean of `per_sample(y_true, y_pred)`.
      class Comparison < Mean
        def update_state(y_true, y_pred, sample_weight: nil)
          super(per_sample(tensor(y_true), tensor(y_pred)), sample_weight:)
        end
      end

      # How often predictions are right.
      class HitRate < Comparison
        # @api private
        def best_mode = "max"

        private

        def binary_hits(y_true, y_pred, threshold)
          labels, scores = aligned(y_true, y_pred)
          labels.eq(cast_to(scores > threshold, :float))
        end

        def one_hot_hits(y_true, y_pred) = aligned_one_hot(y_true, y_pred).map { Math.argmax(_1, axis: -1) }.reduce(:eq)

        def sparse_hits(y_true, y_pred)
          Math.argmax(y_pred, axis: -1, output_type: :int32).eq(class_numbers(y_true, y_pred))
        end
      end

      # The mean of a loss.
      class MeanLoss < Comparison
        # @api private
        def best_mode = "min"
      end

      # A user's lambda from labels and predictions to values.
      class MeanMetricWrapper < Comparison
        settings :fn

        # @api private
        def best_mode = ("min" if fn.is_a?(Losses::Loss))

        private

        def per_sample(y_true, y_pred) = fn.call(cast_to(y_true, :float), y_pred)
      end

      # How often predictions equal labels.
      class Accuracy < HitRate
        private

        def per_sample(y_true, y_pred) = aligned(y_true, y_pred).reduce(:eq)
      end

      # How often predictions fall on the labels' side of the threshold.
      class BinaryAccuracy < HitRate
        settings threshold: 0.5

        private

        def per_sample(y_true, y_pred) = binary_hits(y_true, y_pred, threshold)
      end

      # How often the likeliest class is that of the one-hot label.
      class CategoricalAccuracy < HitRate
        private

        def per_sample(y_true, y_pred) = one_hot_hits(y_true, y_pred)
      end

      # How often the likeliest class is the label.
      class SparseCategoricalAccuracy < HitRate
        private

        def per_sample(y_true, y_pred) = sparse_hits(y_true, y_pred)
      end

      # What "accuracy" means in `compile`. Which kind follows from the shapes of each batch, as in Keras.
      class AccuracyByShape < HitRate
        private

        def per_sample(y_true, y_pred)
          return binary_hits(y_true, y_pred, 0.5) if y_pred.shape.last == 1 || y_pred.num_dims == 1

          sparse = y_true.num_dims < y_pred.num_dims || y_true.shape.last == 1
          sparse ? sparse_hits(y_true, y_pred) : one_hot_hits(y_true, y_pred)
        end
      end

      # How often the label is among the `k` likeliest classes.
      class SparseTopKCategoricalAccuracy < HitRate
        settings k: 5

        private

        def per_sample(y_true, y_pred)
          labels = class_numbers(y_true, y_pred)
          Tf.reshape(Math.in_top_k(Tf.reshape(labels, [-1]), as_rows(y_pred), k), shape_of(labels))
        end
      end

      # The same for one-hot labels.
      class TopKCategoricalAccuracy < SparseTopKCategoricalAccuracy
        private

        def per_sample(y_true, y_pred) = super(Math.argmax(y_true, axis: -1), y_pred)
      end

      # These metrics are each the mean of the loss of the same name.
      {
        MeanSquaredError: {}, MeanAbsoluteError: {}, MeanAbsolutePercentageError: {}, MeanSquaredLogarithmicError: {},
        Hinge: {}, SquaredHinge: {}, Poisson: {}, KLDivergence: {}, SparseCategoricalCrossentropy: {from_logits: false},
        BinaryCrossentropy: {from_logits: false, label_smoothing: 0.0},
        CategoricalCrossentropy: {from_logits: false, label_smoothing: 0.0}
      }.each do |loss, options|
        const_set(loss, Class.new(MeanLoss) do
          keyword_settings(**options)
          fixed axis: -1
          define_method(:per_sample) { |*pair| Losses.const_get(loss).new(reduction: nil, **@settings).call(*pair) }
          private :per_sample
        end)
      end

      # The root of the mean squared error.
      class RootMeanSquaredError < MeanSquaredError
        def result = Math.sqrt(super)
      end

      require_relative "metrics/confusion"
      private_constant :Comparison, :HitRate, :MeanLoss, :AccuracyByShape

      class << self
        # A Metric, from a name, a config or a lambda.
        def get(identifier)
          metric = super
          metric.is_a?(Metric) ? metric : MeanMetricWrapper.new(metric, name: "lambda")
        end

        private

        def abstract = %i[Metric]
        def aliases = Losses.const_get(:SHORT_NAMES).merge("rmse" => "RootMeanSquaredError")
        def named(name) = find(name).new(name:)
      end
    end
  end
end
