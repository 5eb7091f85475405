# frozen_string_literal: true

require_relative "built_in_cell"
require_relative "simple_gates"

module TensorFlow
  module Keras
    module Layers
      # One step of SimpleRNN, for RNN or for a loop of your own.
      #
      # @example
      #   cell = Tf::Keras::Layers::SimpleRNNCell.new(4)
      #   output, _state = cell.call(Tf.ones([2, 3]), cell.get_initial_state(batch_size: 2))
      #   output.shape # => [2, 4]
      class SimpleRNNCell < BuiltInCell
        Declaration.write(self) do
          settings units: :count, activation: :activation, use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS)
          input_rank 2, "[batch, features]"
          cell SimpleGates
        end

        def initialize(units, activation: "tanh", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, **options)
          super(units:, activation:, use_bias:, kernel_initializer:, recurrent_initializer:,
                bias_initializer:, kernel_regularizer:, recurrent_regularizer:, bias_regularizer:,
                kernel_constraint:, recurrent_constraint:, bias_constraint:, dropout:,
                recurrent_dropout:, seed:, **options)
        end
      end
    end
  end
end
