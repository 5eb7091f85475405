# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # TensorFlow's kernel for all steps of an LSTM, and its gradients.
      module LSTMKernel
        extend Dispatch::Support

        # Where the sequences, the first c and h, the weights and the bias are among the inputs of
        # both ops, and their gradients among the results of the second.
        ARGUMENTS = [1, 2, 3, 4, 8].freeze
        GRADIENTS = [0, 1, 2, 3, 7].freeze
        # Where each step's c and h are among the first op's results.
        STATES = [1, 6].freeze
        # The gem's kernel for the gradients has one thread. TensorFlow's can share out a step.
        MOST_UNITS_FOR_OWN_KERNEL = 256

        class << self
          # The c and the h of each step. `x` is [steps, batch, features], and `weights` has the
          # rows of the kernel and then those of the recurrent kernel.
          def run(x, c, h, weights, bias)
            Dispatch::Scope.current.builder&.beyond_xla!
            steps = cast_to(dims(x).first, :int64)
            unused_peepholes = [Tf.zeros([bias.shape.first / 4], dtype: :float)] * 3
            call = bind_op(:BlockLSTMV2, steps, x, c, h, weights, *unused_peepholes, bias)
            perform(call, :differentiate).values_at(*STATES)
          end

          private

          def perform(call, rule, own_kernel: false)
            hints = Operation.hints(rule: method(rule), own_kernel:)
            Dispatch::Scope.current.perform(call, hints).outputs
          end

          def differentiate(operation, gradients, _wanted)
            given = or_zeros(gradients, operation, STATES)
            known = operation.inputs + operation.outputs
            call = bind_op(:BlockLSTMGradV2, *known, *given, use_peephole: false)
            found = perform(call, :differentiate_again, own_kernel: own_kernel?(operation))
            of_x, of_c, of_h, of_weights, of_bias = found.values_at(*GRADIENTS)
            at_places([of_x, of_c, of_h, cleared_if_empty(of_weights, of_c), of_bias], ARGUMENTS)
          end

          # The gem's kernel is for the CPU of this process, and no other program has it.
          def own_kernel?(operation)
            return false unless Training::Step.own_graph? && Native.devices.one?

            bias = operation.inputs.last
            bias.shape.first / 4 <= MOST_UNITS_FOR_OWN_KERNEL
          end

          # With no samples, the kernel leaves whatever was in memory as the weights' gradient.
          def cleared_if_empty(gradient, samples)
            samples.shape.first&.positive? ? gradient : Tf.where(Tf.size(samples) > 0, gradient, 0)
          end

          # No kernel has the second derivative, so it comes from the same maths in plain ops.
          def differentiate_again(operation, gradients, _wanted)
            last = operation.inputs.size - 1
            places = [*ARGUMENTS, last - 1, last]
            # One tensor may stand in two places, and each place needs its own gradient.
            sources = operation.inputs.values_at(*places).map { |x| Tf.identity(x) }
            found = pull_back(sources, or_zeros(gradients, operation, GRADIENTS)) do
              *arguments, of_c, of_h = sources
              pull_back(arguments, [of_c, of_h]) { in_plain_ops(*arguments) }
            end
            at_places(found, places)
          end

          # The gradients of the sources, from those of the block's results.
          def pull_back(sources, output_gradients, &)
            tape = GradientTape.new(watch_accessed_variables: false)
            tape.watch(sources)
            tape.gradient(tape.record(&), sources, output_gradients:, unconnected_gradients: :zero)
          end

          def in_plain_ops(x, first_c, first_h, weights, bias)
            step = lambda do |(c, h), row|
              sums = Linalg.matmul(Tf.concat([row, h], 1), weights) + bias
              input, forget, candidate, output = Tf.split(sums, 4, axis: 1)
              c = (Math.sigmoid(forget) * c) + (Math.sigmoid(input) * Math.tanh(candidate))
              [c, Math.sigmoid(output) * Math.tanh(c)]
            end
            Tf.scan(step, x, initializer: [first_c, first_h])
          end

          def or_zeros(gradients, operation, places)
            places.map { |place| gradients[place] || Tf.zeros_like(operation.outputs[place]) }
          end

          # An Array with nil in all other places.
          def at_places(values, places) = places.zip(values).to_h.values_at(*0..places.last)
        end
      end
      private_constant :LSTMKernel
    end
  end
end
