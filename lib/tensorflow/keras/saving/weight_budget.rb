# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Stops a config from making far more weights than its file has values for, before their
      # memory is taken.
      module WeightBudget
        # How many more numbers this fiber's load may make.
        LEFT = :tensorflow_weight_budget
        # A model that is only a little too large gets an error that names the weight's two shapes.
        SPARE = 1 << 20

        class << self
          def within(stored_count, &) = Concurrency::FiberLocal.with(LEFT, stored_count + SPARE, &)

          def spend(layer, shape)
            return unless Thread.current[LEFT]
            return unless (Thread.current[LEFT] -= Backend.product(shape)).negative?

            raise DataLossError, "#{layer.name} declares a weight of shape #{shape}, " \
                                 "which is more than the file holds"
          end
        end
      end
    end
  end
end
