# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # A traced step of training, evaluation or prediction.
      class Step < Function
        BUILDER = :tensorflow_keras_step

        # Whether the running code is being traced for a step, perhaps in a function that it calls.
        def self.tracing? = !Thread.current[BUILDER].nil?

        # Whether ops now go into a step's own graph, which is never exported. A function that the
        # step calls keeps its trace, and an export may use that later.
        def self.own_graph?
          tracing? && Thread.current[BUILDER].equal?(Dispatch::Scope.current.builder)
        end

        def initialize(**options, &body)
          super(**options) do |*arguments|
            builder = Dispatch::Scope.current.builder
            Concurrency::FiberLocal.with(BUILDER, builder) { body.call(*arguments) }
          end
        end

        private

        # Only the batch dimension is left open, since a layer may need to know the others.
        def relax_shape(shape, earlier)
          earlier.all? { |other| other.first == shape.first } ? shape : [nil, *shape.drop(1)]
        end

        # Sequences of many lengths are usual here, and no mistake.
        def warn_of_retracing = nil
      end
    end
  end
end
