# frozen_string_literal: true

require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # The maths of a plain recurrent layer, whose one block of columns gives the next state.
      class SimpleGates < RecurrentCell
        def state_count = 1

        private

        def gates = 1
        def advance(step, state) = [activate(step + recurrent_product(masked(state.first)))]
      end
      private_constant :SimpleGates
    end
  end
end
