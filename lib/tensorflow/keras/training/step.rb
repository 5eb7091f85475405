# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # A traced step of training, evaluation or prediction.
      class Step < Function
        TRACING = :tensorflow_keras_step

        # Whether the running code is being traced into a step, which is never exported.
        def self.tracing? = Thread.current[TRACING] || false

        private

        # Only the batch dimension is left open, since a layer may need to know the others.
        def relax_shape(shape, earlier)
          earlier.all? { |other| other.first == shape.first } ? shape : [nil, *shape.drop(1)]
        end

        # Sequences of many lengths are usual here, and no mistake.
        def warn_of_retracing = nil

        def trace(key) = Concurrency::FiberLocal.with(TRACING, true) { super }
      end
    end
  end
end
