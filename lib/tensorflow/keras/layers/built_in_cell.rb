# frozen_string_literal: true

require_relative "cell_calls"
require_relative "recurrent_weights"

module TensorFlow
  module Keras
    module Layers
      # What SimpleRNNCell, LSTMCell and GRUCell share.
      class BuiltInCell < Layer
        include RecurrentWeights

        # The size of the state and of each output.
        def units = State.of(self)[:units]

        # The size of each part of the state: an Integer for one part, and otherwise an Array.
        def state_size
          count = RecurrentCell.of(self).state_count
          count == 1 ? units : [units] * count
        end

        # The size of each output.
        def output_size = units

        # An Array with zeros for each part of the state.
        def get_initial_state(batch_size:) = RecurrentCell.of(self).first_state(batch_size, nil)

        # Takes `[batch, features]` and the state, and gives the output and the next state.
        def call(inputs, states, training: false)
          x = Backend.floats(inputs)
          maths = CellCalls.started(self) if training
          maths ||= RecurrentCell.of(self).start(Backend.dims(x).first, training)
          state = CellCalls.checked_state(self, states, maths.state_count)
          projected = Tf.squeeze(maths.project(Tf.expand_dims(x, 0)), axis: 0)
          output, state = maths.step(projected, state.map { |part| Backend.floats(part) })
          [output, states.is_a?(Array) ? state : state.first]
        end
      end
      private_constant :BuiltInCell
    end
  end
end
