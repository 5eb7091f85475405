# frozen_string_literal: true

require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # What LSTM and GRU share. Each names a subclass of RecurrentCell, which has its maths.
      #
      # Neither suits XLA, which is slow to compile unrolled sequences.
      class Recurrent < Layer
        Declaration.write(self) do
          settings units: :count, activation: :activation, recurrent_activation: :activation,
                   use_bias: :any
          keyword_settings kernel_initializer: :initializer, recurrent_initializer: :initializer,
                           bias_initializer: :initializer, kernel_regularizer: :regularizer,
                           recurrent_regularizer: :regularizer, bias_regularizer: :regularizer,
                           kernel_constraint: :constraint, recurrent_constraint: :constraint,
                           bias_constraint: :constraint,
                           dropout: 0...1, recurrent_dropout: 0...1, seed: :any,
                           return_sequences: :any, return_state: :any, go_backwards: :any
          fixed stateful: false
          ignored :unroll, :use_cudnn, :zero_output_for_mask
          input_rank 3, "[batch, steps, features]"
          weight_folder { "cell" }
        end

        # The size of the state and of each output.
        def units = State.of(self)[:units]

        # The function for the values that enter the state: a name or a callable.
        def activation = State.of(self)[:activation]

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the recurrent kernel its first values.
        def recurrent_initializer = State.of(self)[:recurrent_initializer]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on the recurrent kernel, or nil.
        def recurrent_regularizer = State.of(self)[:recurrent_regularizer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on the kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The limit on the recurrent kernel, or nil.
        def recurrent_constraint = State.of(self)[:recurrent_constraint]

        # The limit on the bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The share of the features that training drops, the same ones at every step.
        def dropout = State.of(self)[:dropout]

        # The share of the state that training drops, the same at every step.
        def recurrent_dropout = State.of(self)[:recurrent_dropout]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # Whether it gives the output of every step, and not only of the last.
        def return_sequences = State.of(self)[:return_sequences]

        # Whether it gives an Array of the output and the parts of the last state.
        def return_state = State.of(self)[:return_state]

        # Whether it reads the steps from last to first.
        def go_backwards = State.of(self)[:go_backwards]

        # The weight for the inputs, with the gates side by side, once it is built.
        attr_reader :kernel

        # The weight for the previous output, once it is built.
        attr_reader :recurrent_kernel

        # The gates' bias, once it is built, or nil.
        attr_reader :bias

        # Makes the two kernels and the bias.
        def build(input_shape)
          state = State.of(self)
          cell = state.declaration.cell.new(self)
          @kernel = add_weight(name: "kernel", shape: [input_shape.last, cell.width],
                               initializer: kernel_initializer, regularizer: kernel_regularizer,
                               constraint: kernel_constraint)
          @recurrent_kernel = add_weight(name: "recurrent_kernel", shape: [units, cell.width],
                                         initializer: recurrent_initializer,
                                         regularizer: recurrent_regularizer,
                                         constraint: recurrent_constraint)
          @bias = cell.make_bias if use_bias
          return unless (dropout + recurrent_dropout).positive?

          state.checkpointed["seed_generator"] = SeedGenerator.new(seed)
        end

        # Takes `[batch, steps, features]`. The state starts from `initial_state:`, or from zeros.
        def call(sequences, initial_state: nil, training: false)
          cell = State.of(self).declaration.cell.new(self)
          output, last_state = cell.run(Backend.floats(sequences), initial_state, training)
          return_state ? [output, *last_state] : output
        end
      end
      private_constant :Recurrent
    end
  end
end
