# frozen_string_literal: true

require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # The maths of long short-term memory. Its gates are input, forget, candidate and output.
      class LSTMGates < RecurrentCell
        FORGET_GATE = 1

        def state_count = 2

        private

        def gates = 4

        def make_bias
          bias = super
          return bias unless @layer.unit_forget_bias

          gate_numbers = Tf.range(width) / units
          bias.assign(Tf.where(gate_numbers.eq(FORGET_GATE), 1, bias))
          bias
        end

        def advance(step, (h, c))
          sums = step + recurrent_product(masked(h))
          input, forget, candidate, output = Tf.split(sums, gates, axis: -1)
          c = (gate(forget) * c) + (gate(input) * activate(candidate))
          [gate(output) * activate(c), c]
        end
      end
      private_constant :LSTMGates
    end
  end
end
