# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # A traced step of training, evaluation or prediction.
      class Step < Function
        private

        # Only the batch dimension is ever left open, since recurrent layers unroll over the others.
        def relax_shape(shape, earlier)
          earlier.all? { |other| other.first == shape.first } ? shape : [nil, *shape.drop(1)]
        end

        # Sequences of many lengths are usual here, and no mistake.
        def warn_of_retracing = nil
      end
    end
  end
end
