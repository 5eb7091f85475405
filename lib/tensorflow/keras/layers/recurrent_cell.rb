# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The maths of a recurrent layer, for one call. A subclass defines:
      #
      # - `gates`: how many blocks of `units` columns its kernels have
      # - `state_count`: how many tensors its state has. The first is also the step's output.
      # - `make_bias`, which adds that weight to the layer
      # - `advance(step, state)`: the next state, from the inputs' share of the gates
      class RecurrentCell
        def initialize(layer)
          @layer = layer
          @units = layer.units
        end

        def width = gates * @units

        # Gives the layer's output and its last state.
        def run(x, initial_state, training)
          batch = Backend.dims(x).first
          x = start_dropout(x, batch) if training
          @kernel = @layer.recurrent_kernel.read_value
          @bias = recurrent_bias
          steps = project(x)
          state = first_state(initial_state, batch)
          outputs, state = steps.shape.first ? unroll(steps, state) : run_in_loop(steps, state)
          [outputs ? Tf.transpose(outputs, perm: [1, 0, 2]) : state.first, state]
        end

        private

        def input_bias = @layer.bias
        def recurrent_bias = nil
        def gate(x) = Backend.activate(x, @layer.recurrent_activation)
        def activate(x) = Backend.activate(x, @layer.activation)
        def masked(output) = @mask ? output * @mask : output

        def add_bias(shape)
          @layer.add_weight(name: "bias", shape:, initializer: @layer.bias_initializer,
                            regularizer: @layer.bias_regularizer,
                            constraint: @layer.bias_constraint)
        end

        # Gives the inputs without the dropped features, and draws the mask for the state.
        def start_dropout(x, batch)
          generator = State.of(@layer).checkpointed["seed_generator"]
          rate = @layer.dropout
          x = generator.dropout(x, rate, [batch, 1, x.shape.last]) if rate.positive?
          rate = @layer.recurrent_dropout
          @mask = generator.dropout(Tf.ones([batch, @units], dtype: :float), rate) if rate.positive?
          x
        end

        def first_state(given, batch)
          return [Tf.zeros([batch, @units], dtype: :float)] * state_count unless given

          state = [given].flatten(1).map { |part| Backend.floats(part) }
          return state if state.size == state_count

          Backend.invalid!("initial_state needs #{state_count} tensors, got #{state.size}")
        end

        # The inputs' share of every gate, as [steps, batch, width]. One product serves all steps.
        def project(x)
          batch, steps, = Backend.dims(x)
          x = Tf.reverse(x, [1]) if @layer.go_backwards
          rows = Backend.as_rows(Tf.transpose(x, perm: [1, 0, 2]))
          y = Linalg.matmul(rows, @layer.kernel)
          y = NN.bias_add(y, input_bias) if @layer.use_bias
          Tf.reshape(y, [steps, batch, width])
        end

        # This and `run_in_loop` give all outputs, if the layer returns those, and the last state.
        def unroll(steps, state)
          Backend.invalid!("a sequence needs at least one step") if steps.shape.first.zero?

          outputs = Tf.unstack(steps).map do |step|
            state = advance(step, state)
            state.first
          end
          [@layer.return_sequences ? Tf.stack(outputs) : nil, state]
        end

        def run_in_loop(steps, state)
          count = Backend.dims(steps).first
          list = Backend.op(:TensorListReserve, [-1, @units], count, element_dtype: :float)
          unfinished = ->(index, *) { index < count }
          body = lambda do |index, outputs, before|
            after = advance(Tf.gather(steps, index), before)
            [index + 1, store(outputs, index, after.first), after]
          end
          shape_invariants = [[], [], [[nil, @units]] * state_count]
          _, list, state = Tf.while_loop(unfinished, body, [0, list, state], shape_invariants:)
          [@layer.return_sequences ? stack(list) : nil, state]
        end

        def store(list, index, output)
          @layer.return_sequences ? Backend.op(:TensorListSetItem, list, index, output) : list
        end

        def stack(list)
          outputs = Backend.op(:TensorListStack, list, [-1, @units], element_dtype: :float)
          Tf.ensure_shape(outputs, [nil, nil, @units])
        end
      end
      private_constant :RecurrentCell
    end
  end
end
