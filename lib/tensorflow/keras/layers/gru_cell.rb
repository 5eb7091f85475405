# frozen_string_literal: true

require_relative "built_in_cell"
require_relative "gru_gates"

module TensorFlow
  module Keras
    module Layers
      # One step of GRU, for RNN or for a loop of your own.
      #
      # @example
      #   cell = Tf::Keras::Layers::GRUCell.new(4)
      #   output, _state = cell.call(Tf.ones([2, 3]), cell.get_initial_state(batch_size: 2))
      #   output.shape # => [2, 4]
      class GRUCell < BuiltInCell
        Declaration.write(self) do
          settings units: :count, activation: :activation, recurrent_activation: :activation,
                   use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS, reset_after: :any)
          input_rank 2, "[batch, features]"
          cell GRUGates
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, reset_after: true, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                reset_after:, **options)
        end

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether the reset gate applies after the recurrent kernel, which then has a bias of its
        # own.
        def reset_after = State.of(self)[:reset_after]
      end
    end
  end
end
