# frozen_string_literal: true

require_relative "batch_parts"
require_relative "lstm_kernel"

module TensorFlow
  module Keras
    module Layers
      # One call of an LSTM on LSTMKernel. All its tensors have the steps on their first axis.
      #
      # The kernel takes no mask. So each sample's kept steps are moved to the front, and a step's
      # state is then that after as many steps as were kept up to there.
      class FusedLSTM
        include Dispatch::Support

        class << self
          def fits?(layer, training)
            return false unless layer.is_a?(LSTM)
            return false if training && layer.recurrent_dropout.positive?

            [layer.activation, layer.recurrent_activation] == %i[tanh sigmoid] && kernel_allowed?
          end

          # Gives all outputs or only the last, and the last state.
          def run(layer, x, mask, first_state)
            check_width("the input", x, layer.kernel.shape.first)
            first_state.each { |part| check_width("initial_state", part, layer.units) }
            parts = BatchParts.new(Backend.dims(x)[1])
            states = first_state.map { |part| parts.split(part, 0) }.transpose
            results = parts.split(x, 1).zip(parts.split(mask, 1), states).map do |*inputs, state|
              new(layer, *inputs).run(state)
            end
            outputs, last_states = results.transpose
            [parts.join(outputs, -2), last_states.transpose.map { |own| parts.join(own, 0) }]
          end

          private

          # The kernel would speak only of the two sizes' sum.
          def check_width(name, x, wanted)
            return if [nil, wanted].include?(x.shape.last)

            Backend.invalid!("#{name} must have #{wanted} on its last axis, got #{x.shape.last}")
          end

          # Neither XLA nor the Lite converter knows the kernel, so it stays out of the traces
          # that may be exported.
          def kernel_allowed?
            scope = Dispatch::Scope.current
            return true unless scope.builder

            !scope.builder.for_xla? && (scope.tapes.any? || Training::Step.tracing?)
          end
        end

        def initialize(layer, x, mask)
          @layer = layer
          @x = x
          @mask = mask
          _, @batch = dims(x)
        end

        def run(first_state)
          return run_masked(first_state) if @mask

          states = each_state(@x, first_state)
          last_state = states.map { |part| part[-1] }
          [sequences? ? states.first : last_state.first, last_state]
        end

        private

        # The h and the c after each step.
        def each_state(x, (h, c))
          weights = Tf.concat([@layer.kernel, @layer.recurrent_kernel], 0)
          bias = @layer.bias&.read_value || Tf.zeros([weights.shape.last], dtype: :float)
          LSTMKernel.run(x, c, h, weights, bias).reverse
        end

        def run_masked(first_state)
          kept = Math.cumsum(cast_to(@mask, :int32), axis: 0)
          later = each_state(kept_steps(kept), first_state)
          tables = first_state.zip(later).map { |first, rest| Tf.concat([first, as_rows(rest)], 0) }
          last_state = tables.map { |table| Tf.gather(table, row_of(kept[-1])) }
          return [shown(last_state.first, kept[-1], @mask[-1]), last_state] unless sequences?

          [shown(Tf.gather(tables.first, row_of(kept)), kept, @mask), last_state]
        end

        def sequences? = @layer.return_sequences

        # Where each sample's step lies, once steps and samples share one axis.
        def row_of(step) = (step * @batch) + Tf.range(@batch)

        # As many steps as the longest sample keeps. The op drops the rows that it is given -1 for.
        def kept_steps(kept)
          longest = Math.maximum(Math.reduce_max(kept), 1)
          places = Tf.where(@mask, row_of(kept - 1), -1)
          rows = op(:UnsortedSegmentSum, @x, places, longest * @batch)
          sizes = [longest, @batch, @layer.kernel.shape.first]
          Backend.with_dims(Tf.reshape(rows, sizes), sizes)
        end

        # Before its first kept step a sample has no output to repeat.
        def shown(outputs, kept, mask)
          visible = State.of(@layer)[:zero_output_for_mask] ? mask : kept > 0
          Tf.where(Tf.expand_dims(visible, -1), outputs, 0)
        end
      end
      private_constant :FusedLSTM
    end
  end
end
