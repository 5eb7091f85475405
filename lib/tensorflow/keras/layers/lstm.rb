# frozen_string_literal: true

require_relative "recurrent"

module TensorFlow
  module Keras
    module Layers
      # Long short-term memory over `[batch, steps, features]`. Its state is `[h, c]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::LSTM.new(4, return_sequences: true)
      #   layer.call(Tf.ones([2, 5, 3])).shape # => [2, 5, 4]
      class LSTM < Recurrent
        # Its gates are input, forget, candidate and output.
        class Cell < RecurrentCell
          FORGET_GATE = 1

          def make_bias
            bias = add_bias([width])
            return bias unless @layer.unit_forget_bias

            gate_numbers = Tf.range(width) / @units
            bias.assign(Tf.where(gate_numbers.eq(FORGET_GATE), 1, bias))
            bias
          end

          private

          def gates = 4
          def state_count = 2

          def advance(step, (h, c))
            sums = step + Linalg.matmul(masked(h), @kernel)
            input, forget, candidate, output = Tf.split(sums, gates, axis: 1)
            c = (gate(forget) * c) + (gate(input) * activate(candidate))
            [gate(output) * activate(c), c]
          end
        end
        private_constant :Cell

        Declaration.write(self) do
          keyword_settings unit_forget_bias: :any
          cell Cell
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", unit_forget_bias: true, kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, return_sequences: false,
                       return_state: false, go_backwards: false, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, unit_forget_bias:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                return_sequences:, return_state:, go_backwards:, **options)
        end

        # Whether the bias of the forget gate starts at 1.
        def unit_forget_bias = State.of(self)[:unit_forget_bias]
      end
    end
  end
end
