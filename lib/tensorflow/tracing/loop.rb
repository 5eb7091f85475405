# frozen_string_literal: true

require_relative "trace"

module TensorFlow
  module Tracing
    # `Tf.while_loop` in a trace or a graph: one While node over a traced test and a traced body.
    class Loop
      include Dispatch::Support

      def initialize(steps, shape_invariants)
        @steps = steps
        @specs = steps.initial.zip(steps.shapes(shape_invariants)).map do |value, shape|
          spec = TensorSpec.new(shape, value.dtype)
          spec.convert(value) # raises if the first value does not fit
          spec
        end
      end

      # Adds the node, and returns the last values of the loop variables.
      def add
        test = Trace.new(@specs) { |state| @steps.proceed(state) }
        step = Trace.new(@specs) { |state| @steps.advance(state) }
        step.outputs.zip(@specs) { |output, spec| check_invariant(output, spec) }
        [test, step].each(&:announce_variables)
        @steps.unpack(add_node(test, step).outputs)
      end

      private

      def check_invariant(output, spec)
        return if Dispatch::Shapes.common(output.shape, spec.shape) == spec.shape

        invalid!("a loop variable of shape #{spec.shape} becomes #{output.shape.inspect} " \
                 "in the body; pass shape_invariants: with nil for what varies")
      end

      # Captured tensors travel as loop variables that never change.
      def add_node(test, step)
        captured = (test.builder.captured + step.builder.captured).uniq(&:__id__)
        cond = test.builder.to_function(test.placeholders, captured, test.outputs)
        passed_on = captured.map { |tensor| step.builder.argument(tensor) }
        body = step.builder.to_function(step.placeholders, captured, step.outputs + passed_on)

        shapes = (@specs + captured).map(&:shape)
        call = bind_op(:While, @steps.initial + captured, cond:, body:, output_shapes: shapes)
        hints = Operation.hints(shapes:, rule: method(:refuse_gradient))
        Dispatch::Scope.current.perform(call, hints)
      end

      def refuse_gradient(*)
        raise UnimplementedError,
              "no gradient is defined for op While, a traced while_loop; " \
              "run the loop eagerly under the tape, or unroll it with a Ruby loop"
      end
    end
  end
end
