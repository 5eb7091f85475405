# frozen_string_literal: true

require_relative "lstm_gates"

module TensorFlow
  module Keras
    module Layers
      # The maths of long short-term memory, with convolutions for its products.
      class ConvLSTMGates < LSTMGates
        def first_state(batch, features)
          [Tf.zeros([batch, *state_shape(features)], dtype: :float)] * state_count
        end

        private

        def units = @layer.filters
        def window = @layer.kernel_size
        def recurrent_product(h) = NN.convolution(h, @kernel, padding: :same)

        def input_product(x)
          rows = Tf.reshape(Sliding.input(x, @layer.kernel.shape[-2]), [-1, *x.shape.drop(2)])
          NN.convolution(rows, @layer.kernel, strides: @layer.strides,
                                              padding: @layer.padding.to_sym,
                                              dilations: @layer.dilation_rate)
        end

        def state_shape(features)
          Backend.invalid!("each step needs a known shape, got #{features}") unless features.all?

          positions = features[..-2].each_with_index.map { |size, axis| positions(size, axis) }
          return [*positions, units] if positions.all?(&:positive?)

          Backend.invalid!("the window #{window} does not fit into a step of shape #{features}")
        end

        # How many places the window takes along one spatial axis.
        def positions(size, axis)
          rate = @layer.dilation_rate[axis]
          span = @layer.padding == "same" ? 1 : Sliding.span(window[axis], rate)
          ((size - span) / @layer.strides[axis]) + 1
        end
      end
      private_constant :ConvLSTMGates
    end
  end
end
