# frozen_string_literal: true

module TensorFlow
  module Keras
    # A traced step. Only the batch dimension is ever left open, since recurrent layers unroll over the others.
    class Step < Function
      private

      def loosen(shape, others) = others.all? { _1.first == shape.first } ? shape : [nil, *shape.drop(1)]

      # Sequences of many lengths are usual here, and no mistake.
      def note_trace = @trace_count += 1
    end
    private_constant :Step
  end
end
