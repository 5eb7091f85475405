# frozen_string_literal: true

module TensorFlow
  module Keras
    module Optimizers
      # Changes to the variables that an optimizer keeps for each weight. Each gives the new value.
      module Slots
        def self.assign(slot, value)
          Tf.assign_variable_op(slot, value)
          value
        end

        # The slot keeps the share `decay` of its old value.
        def self.average(slot, value, decay) = assign(slot, (slot * decay) + (value * (1 - decay)))
      end
      private_constant :Slots
    end
  end
end
