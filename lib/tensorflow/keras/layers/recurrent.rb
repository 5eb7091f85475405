# frozen_string_literal: true

require_relative "carried_state"
require_relative "recurrence"
require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # What all recurrent layers share. Each names the class that has its maths: a subclass of
      # RecurrentCell, or for RNN one that calls its cell.
      #
      # None suits XLA, which is slow to compile unrolled sequences.
      class Recurrent < Layer
        Declaration.write(self) { ignored :unroll }

        # Whether it gives the output of every step, and not only of the last.
        def return_sequences = State.of(self)[:return_sequences]

        # Whether it gives an Array of the output and the parts of the last state.
        def return_state = State.of(self)[:return_state]

        # Whether it reads the steps from last to first.
        def go_backwards = State.of(self)[:go_backwards]

        # Whether each call goes on from the last state of the call before, sample by sample.
        def stateful = State.of(self)[:stateful] || false

        # Whether a masked step gives zeros, and not the output before it.
        def zero_output_for_mask = State.of(self)[:zero_output_for_mask] || false

        # The variables with the state of a stateful layer, once it is built, or nil.
        def states = State.of(self).checkpointed["states"]&.parts

        # Sets the state of a stateful layer to zeros.
        def reset_state = State.of(self).checkpointed["states"]&.reset

        # The same as `reset_state`.
        def reset_states = reset_state

        # Makes the state of a stateful layer, which needs a known batch size.
        def build(input_shape)
          return unless State.of(self)[:stateful]

          batch, _steps, *features = input_shape
          unless batch
            Backend.invalid!("stateful: true needs a known batch size; give the Input batch_size:")
          end

          first = RecurrentCell.of(self).first_state(batch, features)
          State.of(self).checkpointed["states"] = CarriedState.new(first)
        end

        # Takes `[batch, steps, features]`. The state starts from `initial_state:`, or from zeros.
        # Where `mask:`, of shape `[batch, steps]`, is false, a step leaves the state as it is.
        def call(sequences, initial_state: nil, mask: nil, training: false)
          recurrence = Recurrence.new(self, Backend.floats(sequences), mask)
          output, last_state = recurrence.run(initial_state, training)
          return_state ? [output, *last_state] : output
        end

        # The mask of each result. Only a sequence of outputs has one, which is that of the input.
        def compute_mask(_inputs, mask)
          of_output = Recurrence.step_mask(mask) if return_sequences
          return of_output unless return_state

          [of_output, *Array.new(RecurrentCell.of(self).state_count)]
        end
      end
      private_constant :Recurrent
    end
  end
end
