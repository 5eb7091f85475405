# frozen_string_literal: true

require_relative "built_in_cell"
require_relative "lstm_gates"

module TensorFlow
  module Keras
    module Layers
      # One step of LSTM, for RNN or for a loop of your own.
      #
      # @example
      #   cell = Tf::Keras::Layers::LSTMCell.new(4)
      #   output, _state = cell.call(Tf.ones([2, 3]), cell.get_initial_state(batch_size: 2))
      #   output.shape # => [2, 4]
      class LSTMCell < BuiltInCell
        Declaration.write(self) do
          settings units: :count, activation: :activation, recurrent_activation: :activation,
                   use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS, unit_forget_bias: :any)
          input_rank 2, "[batch, features]"
          cell LSTMGates
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", unit_forget_bias: true, kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, unit_forget_bias:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                **options)
        end

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether the bias of the forget gate starts at 1.
        def unit_forget_bias = State.of(self)[:unit_forget_bias]
      end
    end
  end
end
