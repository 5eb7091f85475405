# frozen_string_literal: true

require_relative "noise"
require_relative "sliding"

module TensorFlow
  module Keras
    module Layers
      # The maths of a built-in recurrent layer or cell, for one call. A subclass defines:
      #
      # - `gates`: how many blocks of `units` columns its kernels have
      # - `state_count`: how many tensors its state has. The first is also the step's output.
      # - `advance(step, state)`: the next state, from the inputs' share of the gates
      class RecurrentCell
        # The checks of the settings that it follows, in the order of a config.
        SETTINGS = {
          kernel_initializer: :initializer, recurrent_initializer: :initializer,
          bias_initializer: :initializer, kernel_regularizer: :regularizer,
          recurrent_regularizer: :regularizer, bias_regularizer: :regularizer,
          kernel_constraint: :constraint, recurrent_constraint: :constraint,
          bias_constraint: :constraint, dropout: 0...1, recurrent_dropout: 0...1, seed: :any
        }.freeze

        # The maths that the layer's class names.
        def self.of(layer) = State.of(layer).declaration.cell.new(layer)

        def initialize(layer)
          @layer = layer
        end

        # Adds the kernel, the recurrent kernel and the bias to the layer, and gives them.
        def make_weights(features)
          [Sliding.weight(@layer, "kernel", [*window, features, width]),
           Sliding.weight(@layer, "recurrent_kernel", [*window, units, width], prefix: "recurrent"),
           (make_bias if @layer.use_bias)]
        end

        def first_state(batch, _features) = [Tf.zeros([batch, units], dtype: :float)] * state_count
        def blank_output(_batch, state) = Tf.zeros_like(state.first)

        # Reads what all steps share, and lets training draw anew what it drops.
        def start(batch, training)
          @batch = batch
          @training = training
          @kernel = @layer.recurrent_kernel.read_value
          @bias = recurrent_bias
          self
        end

        # Draws the masks for one step's features and for the state, unless it has them.
        def draw_dropout(features)
          return if @drawn || !@training

          @drawn = true
          @input_mask = dropout_mask(@layer.dropout, features)
          @state_mask = dropout_mask(@layer.recurrent_dropout, state_shape(features))
        end

        # `x` is [steps, batch, features].
        def with_dropout(x)
          draw_dropout(x.shape.drop(2))
          @input_mask ? x * @input_mask : x
        end

        # The inputs' share of every gate, from [steps, batch, features]. One product serves all.
        def project(x)
          steps, batch, = Backend.dims(x)
          y = input_product(with_dropout(x))
          y = NN.bias_add(y, input_bias) if @layer.use_bias
          Tf.reshape(y, [steps, batch, *y.shape.drop(1)])
        end

        # The output and the next state, from one step of what `project` gave.
        def step(projected, state)
          state = advance(projected, state)
          [state.first, state]
        end

        private

        def units = @layer.units
        def width = gates * units
        def window = []
        def state_shape(_features) = [units]
        def make_bias = add_bias([width])
        def add_bias(shape) = Sliding.weight(@layer, "bias", shape)
        def input_bias = @layer.bias
        def recurrent_bias = nil
        def input_product(x) = Linalg.matmul(Backend.as_rows(x), @layer.kernel)
        def recurrent_product(h) = Linalg.matmul(h, @kernel)
        def gate(x) = Backend.activate(x, @layer.recurrent_activation)
        def activate(x) = Backend.activate(x, @layer.activation)
        def masked(output) = @state_mask ? output * @state_mask : output

        def dropout_mask(rate, shape)
          return unless rate.positive?

          Noise.generator(@layer).dropout(Tf.ones([@batch, *shape], dtype: :float), rate)
        end
      end
      private_constant :RecurrentCell
    end
  end
end
