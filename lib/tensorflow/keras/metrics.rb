# frozen_string_literal: true

require_relative "targets"

module TensorFlow
  module Keras
    # Metrics gather a figure over batches: `update_state`, then `result`, then `reset_state`.
    #
    # @example
    #   metric = Tf::Keras::Metrics::MeanAbsoluteError.new
    #   metric.update_state([[0]], [[1]])
    #   metric.update_state([[0]], [[3]])
    #   metric.result # => 2.0
    module Metrics
      class << self
        # A Metric, from a name, a config or a lambda. One that is asked for by name is logged under
        # that name.
        def get(identifier)
          catalog = Catalog.new(self) { |klass, name| klass.new(name:) }
          metric = catalog.get(identifier)
          return metric if metric.is_a?(Metric)

          MeanMetricWrapper.new(metric, name: Registry.short_name_of(metric) || "lambda")
        end

        # @api private
        # As `get`, but here "accuracy" means the kind that suits the labels.
        def for_compile(identifier)
          by_shape = %w[accuracy acc].include?(identifier.to_s)
          by_shape ? AccuracyByShape.new(name: identifier) : get(identifier)
        end
      end

      # What all metrics share. A subclass keeps variables from `add_variable` in its instance
      # variables, and defines `update_state` and `result`.
      class Metric < Module
        include Configurable
        extend Constructible

        Declaration.write(self) do
          unlisted
          keyword_settings name: :label
          fixed dtype: "float32"
        end

        # Every metric takes `name:`, under which it is logged.
        def initialize(name: nil, **settings)
          state = State.configure(self, {name:, **settings})
          super(name: state[:name])
        end

        # Updates it, and returns the result so far.
        def call(...)
          update_state(...)
          result
        end

        # Sets all of its variables to zero.
        def reset_state
          variables.each { |variable| variable.assign(Tf.zeros_like(variable)) }
          nil
        end

        # The same as `reset_state`.
        def reset_states = reset_state

        # Makes a float32 variable of zeros, which `reset_state` clears once an instance variable
        # holds it.
        def add_variable(shape: [], name: nil)
          Variable.new(Tf.zeros(shape, dtype: :float), name:, trainable: false)
        end
      end

      Catalog.require_folder("metrics")
    end
  end
end
