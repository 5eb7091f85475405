# frozen_string_literal: true

require_relative "lstm_gates"
require_relative "recurrent"
require_relative "recurrent_weights"

module TensorFlow
  module Keras
    module Layers
      # Long short-term memory over `[batch, steps, features]`. Its state is `[h, c]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::LSTM.new(4, return_sequences: true)
      #   layer.call(Tf.ones([2, 5, 3])).shape # => [2, 5, 4]
      class LSTM < Recurrent
        include RecurrentWeights

        Declaration.write(self) do
          settings units: :count, activation: :activation, recurrent_activation: :activation,
                   use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS, **Recurrence::SETTINGS)
          keyword_settings unit_forget_bias: :any
          omitted_when_off :stateful, :zero_output_for_mask
          ignored :use_cudnn
          input_rank 3, "[batch, steps, features]"
          weight_folder { "cell" }
          cell LSTMGates
        end

        def initialize(units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", unit_forget_bias: true, kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, return_sequences: false,
                       return_state: false, go_backwards: false, stateful: false,
                       zero_output_for_mask: false, **options)
          super(units:, activation:, recurrent_activation:, use_bias:, kernel_initializer:,
                recurrent_initializer:, bias_initializer:, unit_forget_bias:, kernel_regularizer:,
                recurrent_regularizer:, bias_regularizer:, kernel_constraint:,
                recurrent_constraint:, bias_constraint:, dropout:, recurrent_dropout:, seed:,
                return_sequences:, return_state:, go_backwards:, stateful:, zero_output_for_mask:,
                **options)
        end

        # The size of the state and of each output.
        def units = State.of(self)[:units]

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether the bias of the forget gate starts at 1.
        def unit_forget_bias = State.of(self)[:unit_forget_bias]
      end
    end
  end
end
