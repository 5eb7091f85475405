# frozen_string_literal: true

require_relative "recurrent"

module TensorFlow
  module Keras
    module Layers
      # Gated recurrent units over `[batch, steps, features]`.
      #
      # @example
      #   Tf::Keras::Layers::GRU.new(4).call(Tf.ones([2, 5, 3])).shape # => [2, 4]
      class GRU < Recurrent
        # Its gates are update, reset and candidate.
        class Cell < RecurrentCell
          def make_bias = add_bias(@layer.reset_after ? [2, width] : [width])

          private

          def gates = 3
          def state_count = 1
          def input_bias = @layer.reset_after ? @layer.bias[0] : @layer.bias
          def recurrent_bias = (@layer.bias[1] if @layer.use_bias && @layer.reset_after)

          def advance(step, state)
            h = state.first
            seen = masked(h)
            sums = Linalg.matmul(seen, @kernel)
            sums += @bias if @bias
            x_update, x_reset, x_new = Tf.split(step, gates, axis: 1)
            h_update, h_reset, h_new = Tf.split(sums, gates, axis: 1)
            update = gate(x_update + h_update)
            reset = gate(x_reset + h_reset)
            recalled = @layer.reset_after ? reset * h_new : candidate_share(reset * seen)
            candidate = activate(x_new + recalled)
            [(update * h) + ((1 - update) * candidate)]
          end

          def candidate_share(h) = Linalg.matmul(h, @kernel[true, (2 * @units)..])
        end
        private_constant :Cell

        Declaration.write(self) do
          keyword_settings reset_after: :any
          cell Cell
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, return_sequences: false,
                       return_state: false, go_backwards: false, reset_after: true, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                return_sequences:, return_state:, go_backwards:, reset_after:, **options)
        end

        # Whether the reset gate applies after the recurrent kernel, which then has a bias of its
        # own.
        def reset_after = State.of(self)[:reset_after]
      end
    end
  end
end
