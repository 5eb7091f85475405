# frozen_string_literal: true

require_relative "conv_lstm_gates"
require_relative "recurrent"
require_relative "recurrent_weights"

module TensorFlow
  module Keras
    module Layers
      # What ConvLSTM1D, ConvLSTM2D and ConvLSTM3D share. Their state is `[h, c]`.
      class ConvLSTM < Recurrent
        include RecurrentWeights

        Declaration.write(self) do
          settings filters: :count, kernel_size: :counts, strides: :counts, padding: %w[valid same]
          keyword_settings dilation_rate: :counts, activation: :activation,
                           recurrent_activation: :activation, use_bias: :any,
                           unit_forget_bias: :any, **RecurrentCell::SETTINGS, **Recurrence::SETTINGS
          fixed data_format: "channels_last"
          weight_folder { "cell" }
          cell ConvLSTMGates
        end

        # A size is one Integer, or one for each spatial axis. Strides, padding and dilation apply
        # to the inputs only, since the state keeps its shape.
        def initialize(filters, kernel_size, strides: 1, padding: "valid", dilation_rate: 1,
                       activation: "tanh", recurrent_activation: "sigmoid", use_bias: true,
                       kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                       bias_initializer: "zeros", unit_forget_bias: true, kernel_regularizer: nil,
                       recurrent_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       recurrent_constraint: nil, bias_constraint: nil, dropout: 0.0,
                       recurrent_dropout: 0.0, seed: nil, return_sequences: false,
                       return_state: false, go_backwards: false, stateful: false,
                       zero_output_for_mask: false, **options)
          super(filters:, kernel_size:, strides:, padding:, dilation_rate:, activation:,
                recurrent_activation:, use_bias:, kernel_initializer:, recurrent_initializer:,
                bias_initializer:, unit_forget_bias:, kernel_regularizer:, recurrent_regularizer:,
                bias_regularizer:, kernel_constraint:, recurrent_constraint:, bias_constraint:,
                dropout:, recurrent_dropout:, seed:, return_sequences:, return_state:,
                go_backwards:, stateful:, zero_output_for_mask:, **options)
          return if self.strides.all?(1) || self.dilation_rate.all?(1)

          Backend.invalid!("#{self.class}: strides and dilation_rate cannot both be above 1")
        end

        # How many channels the state and each output have.
        def filters = State.of(self)[:filters]

        # The window's size along each spatial axis.
        def kernel_size = State.of(self)[:kernel_size]

        # How far the window moves along each spatial axis.
        def strides = State.of(self)[:strides]

        # `"valid"` for none, or `"same"` to keep the input's size at stride 1.
        def padding = State.of(self)[:padding]

        # The distance between the window's taps along each spatial axis.
        def dilation_rate = State.of(self)[:dilation_rate]

        # The function for the gates: a name or a callable.
        def recurrent_activation = State.of(self)[:recurrent_activation]

        # Whether the bias of the forget gate starts at 1.
        def unit_forget_bias = State.of(self)[:unit_forget_bias]
      end
      private_constant :ConvLSTM

      # Long short-term memory with convolutions, over
      # `[batch, steps, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::ConvLSTM1D.new(4, 3)
      #   layer.call(Tf.ones([2, 3, 5, 1])).shape # => [2, 3, 4]
      class ConvLSTM1D < ConvLSTM
        Declaration.write(self) do
          input_rank 4, "[batch, steps, width, channels]"
          spatial_axes 1
        end
      end

      # Long short-term memory with convolutions, over
      # `[batch, steps, height, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::ConvLSTM2D.new(4, 3)
      #   layer.call(Tf.ones([2, 3, 5, 5, 1])).shape # => [2, 3, 3, 4]
      class ConvLSTM2D < ConvLSTM
        Declaration.write(self) do
          input_rank 5, "[batch, steps, height, width, channels]"
          spatial_axes 2
        end
      end

      # Long short-term memory with convolutions, over
      # `[batch, steps, depth, height, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::ConvLSTM3D.new(4, 3)
      #   layer.call(Tf.ones([2, 3, 5, 5, 5, 1])).shape # => [2, 3, 3, 3, 4]
      class ConvLSTM3D < ConvLSTM
        Declaration.write(self) do
          input_rank 6, "[batch, steps, depth, height, width, channels]"
          spatial_axes 3
        end
      end
    end
  end
end
