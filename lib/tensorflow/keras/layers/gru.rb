# frozen_string_literal: true

require_relative "gru_gates"
require_relative "recurrent"
require_relative "recurrent_weights"

module TensorFlow
  module Keras
    module Layers
      # Gated recurrent units over `[batch, steps, features]`.
      #
      # @example
      #   Tf::Keras::Layers::GRU.new(4).call(Tf.ones([2, 5, 3])).shape # => [2, 4]
      class GRU < Recurrent
        include RecurrentWeights

        Declaration.write(self) do
          settings units: :count, activation: :activation, recurrent_activation: :activation,
                   use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS, **Recurrence::SETTINGS, reset_after: :any)
          omitted_when_off :stateful, :zero_output_for_mask
          ignored :use_cudnn
          input_rank 3, "[batch, steps, features]"
          weight_folder { "cell" }
          cell GRUGates
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, reset_after: true,
                       return_sequences: false, return_state: false, go_backwards: false,
                       stateful: false, zero_output_for_mask: false, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                reset_after:, return_sequences:, return_state:, go_backwards:, stateful:,
                zero_output_for_mask:, **options)
        end

        # The size of the state and of each output.
        def units = State.of(self)[:units]

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether the reset gate applies after the recurrent kernel, which then has a bias of its
        # own.
        def reset_after = State.of(self)[:reset_after]
      end
    end
  end
end
