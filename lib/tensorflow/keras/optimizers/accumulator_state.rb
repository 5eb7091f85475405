# frozen_string_literal: true

require_relative "optimizer_state"

module TensorFlow
  module Keras
    module Optimizers
      # The state of an optimizer whose `accumulator` slots start above zero.
      class AccumulatorState < OptimizerState
        private

        def slots_for(variable)
          slots = super
          slots[:accumulator]&.assign(Tf.ones_like(variable) * self[:initial_accumulator_value])
          slots
        end
      end
      private_constant :AccumulatorState
    end
  end
end
