# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Runs a cell over [batch, steps, features]. A subclass has `gates`, `state_count` and `advance`.
      class Recurrent < Layer
        settings :units, activation: "tanh", recurrent_activation: "sigmoid", use_bias: true
        keyword_settings kernel_initializer: "glorot_uniform", recurrent_initializer: "orthogonal",
                         bias_initializer: "zeros", kernel_regularizer: nil, recurrent_regularizer: nil,
                         bias_regularizer: nil, dropout: 0.0, recurrent_dropout: 0.0, seed: nil,
                         return_sequences: false, return_state: false, go_backwards: false
        fixed kernel_constraint: nil, recurrent_constraint: nil, bias_constraint: nil, stateful: false
        ignored :unroll, :use_cudnn, :zero_output_for_mask

        attr_reader :kernel, :recurrent_kernel, :bias

        def build(input_shape)
          unless input_shape&.size == 3
            invalid!("the input must be [batch, steps, features], got shape #{input_shape.inspect}")
          end
          @kernel = weight_named(:kernel, [input_shape.last, gates * units])
          @recurrent_kernel = weight_named(:recurrent_kernel, [units, gates * units], role: :recurrent)
          @bias = make_bias if use_bias
          @seed_generator = SeedGenerator.new(seed) if (dropout + recurrent_dropout).positive?
        end

        def call(sequences, initial_state: nil, training: false)
          x = floats(ranked(sequences, 3, "the input"))
          batch = dims(x).first
          x = @seed_generator.dropout(x, dropout, [batch, 1, x.shape.last]) if training && dropout.positive?
          mask = recurrent_mask(batch) if training && recurrent_dropout.positive?
          weights = [@recurrent_kernel.read_value, recurrent_bias]
          outputs, state = scan(projected(x), first_state(initial_state, batch)) do |step, before|
            advance(step, before, mask, *weights)
          end
          result = return_sequences ? Tf.transpose(outputs.call, perm: [1, 0, 2]) : state.first
          return_state ? [result, *state] : result
        end

        private

        def input_bias = @bias
        def recurrent_bias = nil
        def gate(x) = activate(x, recurrent_activation)
        def recurrent_mask(batch) = @seed_generator.dropout(Tf.ones([batch, units], dtype: :float), recurrent_dropout)

        def first_state(given, batch)
          return [Tf.zeros([batch, units], dtype: :float)] * state_count unless given

          state = [given].flatten(1).map { |part| floats(part) }
          state.size == state_count ? state : invalid!("initial_state needs #{state_count} tensors, got #{state.size}")
        end

        # The inputs' share of every gate, for all steps in one product, with the steps first.
        def projected(x)
          batch, steps, = dims(x)
          y = Linalg.matmul(as_rows(Tf.transpose(go_backwards ? Tf.reverse(x, [1]) : x, perm: [1, 0, 2])), @kernel)
          Tf.reshape(use_bias ? NN.bias_add(y, input_bias) : y, [steps, batch, gates * units])
        end

        # Returns a lambda for all outputs, and the last state. A known number of steps is unrolled, which gives it a
        # gradient.
        def scan(steps, state, &)
          return scan_in_loop(steps, state, &) unless steps.shape.first

          invalid!("a sequence needs at least one step") if steps.shape.first.zero?
          outputs = Tf.unstack(steps).map { |step| (state = yield(step, state)).first }
          [-> { Tf.stack(outputs) }, state]
        end

        def scan_in_loop(steps, state)
          count = dims(steps).first
          list = op(:TensorListReserve, [-1, units], count, element_dtype: :float)
          body = lambda do |index, outputs, before|
            after = yield(Tf.gather(steps, index), before)
            [index + 1, return_sequences ? op(:TensorListSetItem, outputs, index, after.first) : outputs, after]
          end
          shapes = [[], [], [[nil, units]] * state_count]
          unfinished = ->(index, *) { index < count }
          _, list, state = Tf.while_loop(unfinished, body, [0, list, state], shape_invariants: shapes)
          [-> { stack_list(list) }, state]
        end

        def stack_list(list)
          Tf.ensure_shape(op(:TensorListStack, list, [-1, units], element_dtype: :float), [nil, nil, units])
        end
      end

      # Long short-term memory. Its state is [h, c].
      class LSTM < Recurrent
        keyword_settings unit_forget_bias: true

        private

        def gates = 4
        def state_count = 2

        def make_bias
          weight_named(:bias, [4 * units]).tap do |bias|
            bias.assign(Tf.where((Tf.range(4 * units) / units).eq(1), 1, bias)) if unit_forget_bias
          end
        end

        def advance(step, (h, c), mask, kernel, _bias)
          input, forget, candidate, output = Tf.split(step + Linalg.matmul(mask ? h * mask : h, kernel), 4, axis: 1)
          c = (gate(forget) * c) + (gate(input) * activate(candidate))
          [gate(output) * activate(c), c]
        end
      end

      # Gated recurrent units.
      class GRU < Recurrent
        keyword_settings reset_after: true

        private

        def gates = 3
        def state_count = 1
        def make_bias = weight_named(:bias, [*(2 if reset_after), 3 * units])
        def input_bias = reset_after ? @bias[0] : @bias
        def recurrent_bias = (@bias[1] if use_bias && reset_after)

        def advance(step, state, mask, kernel, bias)
          h = state.first
          seen = mask ? h * mask : h
          inner = Linalg.matmul(seen, kernel)
          x_update, x_reset, x_new = Tf.split(step, 3, axis: 1)
          h_update, h_reset, h_new = Tf.split(bias ? inner + bias : inner, 3, axis: 1)
          update = gate(x_update + h_update)
          reset = gate(x_reset + h_reset)
          recalled = reset_after ? reset * h_new : Linalg.matmul(reset * seen, kernel[true, (2 * units)..])
          candidate = activate(x_new + recalled)
          [(update * h) + ((1 - update) * candidate)]
        end
      end

      private_constant :Recurrent
    end
  end
end
