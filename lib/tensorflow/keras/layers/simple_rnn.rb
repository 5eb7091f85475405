# frozen_string_literal: true

require_relative "recurrent"
require_relative "recurrent_weights"
require_relative "simple_gates"

module TensorFlow
  module Keras
    module Layers
      # Feeds each output back into the next step, over `[batch, steps, features]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::SimpleRNN.new(1, nil, kernel_initializer: :ones,
      #                                                    recurrent_initializer: :ones)
      #   layer.call([[[1], [2], [3]]]) # => [[6.0]]
      class SimpleRNN < Recurrent
        include RecurrentWeights

        Declaration.write(self) do
          settings units: :count, activation: :activation, use_bias: :any
          keyword_settings(**RecurrentCell::SETTINGS, **Recurrence::SETTINGS)
          omitted_when_off :stateful, :zero_output_for_mask
          input_rank 3, "[batch, steps, features]"
          weight_folder { "cell" }
          cell SimpleGates
        end

        def initialize(units, activation: "tanh", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, return_sequences: false,
                       return_state: false, go_backwards: false, stateful: false,
                       zero_output_for_mask: false, **options)
          super(units:, activation:, use_bias:, kernel_initializer:, recurrent_initializer:,
                bias_initializer:, kernel_regularizer:, recurrent_regularizer:, bias_regularizer:,
                kernel_constraint:, recurrent_constraint:, bias_constraint:, dropout:,
                recurrent_dropout:, seed:, return_sequences:, return_state:, go_backwards:,
                stateful:, zero_output_for_mask:, **options)
        end

        # The size of the state and of each output.
        def units = State.of(self)[:units]
      end
    end
  end
end
