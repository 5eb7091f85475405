# frozen_string_literal: true

require_relative "recurrent_cell"

module TensorFlow
  module Keras
    module Layers
      # The maths of gated recurrent units. Its gates are update, reset and candidate.
      class GRUGates < RecurrentCell
        def state_count = 1

        private

        def gates = 3
        def make_bias = add_bias(@layer.reset_after ? [2, width] : [width])
        def input_bias = @layer.reset_after ? @layer.bias[0] : @layer.bias
        def recurrent_bias = (@layer.bias[1] if @layer.use_bias && @layer.reset_after)

        def advance(step, state)
          h = state.first
          seen = masked(h)
          sums = recurrent_product(seen)
          sums += @bias if @bias
          x_update, x_reset, x_new = Tf.split(step, gates, axis: 1)
          h_update, h_reset, h_new = Tf.split(sums, gates, axis: 1)
          update = gate(x_update + h_update)
          reset = gate(x_reset + h_reset)
          recalled = @layer.reset_after ? reset * h_new : candidate_share(reset * seen)
          candidate = activate(x_new + recalled)
          [(update * h) + ((1 - update) * candidate)]
        end

        def candidate_share(h) = Linalg.matmul(h, @kernel[true, (2 * units)..])
      end
      private_constant :GRUGates
    end
  end
end
