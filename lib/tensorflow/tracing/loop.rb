# frozen_string_literal: true

require_relative "loop_gradient"
require_relative "loop_history"
require_relative "trace"
require_relative "variable_snapshot"

module TensorFlow
  module Tracing
    # `Tf.while_loop` in a trace or a graph: one While node over a traced test and a traced body.
    #
    # Its gradient needs the values of every round, which would only waste memory in most loops. So
    # the gradient runs the loop again, unless a tape is watching and it pays to keep them.
    class Loop
      include Dispatch::Support

      # `inputs` are the first state and then the `captured` tensors.
      attr_reader :test, :step, :captured, :inputs, :limit

      # Traces the test and the body. `steps` is a LoopSteps, or a LoopHistory.
      def initialize(steps, shapes)
        @specs = specs_of(steps.initial, shapes)
        @limit = steps.limit
        @test = Trace.new(@specs) { |state| steps.proceed(state) }
        @step = Trace.new(@specs) { |state| steps.advance(state) }
        @step.outputs.zip(@specs) { |output, spec| check_invariant(output, spec) }
        [@test, @step].each(&:announce_variables)
        @captured = builders.flat_map(&:captured).uniq(&:__id__)
        @inputs = steps.initial + @captured
      end

      # How many tensors the state has.
      def size = @specs.size

      # Returns the last state.
      def add = watched? && worth_a_history? ? add_with_history : add_node

      # As `add`, but it never keeps a history.
      def add_node
        snapshot = VariableSnapshot.new(@captured) if repeatable? && differentiable?
        rule = ->(*arguments) { differentiate_by_rerun(snapshot, *arguments) }
        shapes = (@specs + @captured).map(&:shape)
        call = bind_op(:While, @inputs, **functions, output_shapes: shapes)
        hints = Operation.hints(shapes:, rule:, repeatable: repeatable?)
        Dispatch::Scope.current.perform(call, hints).outputs.first(size)
      end

      private

      def builders = [@test.builder, @step.builder]
      def differentiable? = @specs.any? { |spec| DIFFERENTIABLE.key?(spec.dtype) }

      def repeatable?
        return false if @specs.any? { |spec| spec.dtype == :resource }

        builders.all?(&:repeatable?) && VariableSnapshot.possible?(@captured)
      end

      # XLA refuses a list without a fixed capacity, even if no gradient ever reads it.
      def worth_a_history? = known(@limit) || !(repeatable? || @step.builder.for_xla?)

      def watched?
        tapes = Dispatch::Scope.current.tapes
        differentiable? && tapes.any? { |tape| @inputs.any? { |input| tape.tracks?(input) } }
      end

      def specs_of(initial, shapes)
        initial.zip(shapes).map do |value, shape|
          spec = TensorSpec.new(shape, value.dtype)
          spec.convert(value) # raises if the first value does not fit
          spec
        end
      end

      def check_invariant(output, spec)
        return if Dispatch::Shapes.common(output.shape, spec.shape) == spec.shape

        invalid!("a loop variable of shape #{spec.shape} becomes #{output.shape.inspect} " \
                 "in the body; pass shape_invariants: with nil for what varies")
      end

      # Captured tensors travel as loop variables that never change.
      def functions
        passed_on = @captured.map { |tensor| @step.builder.argument(tensor) }
        outputs = @step.outputs + passed_on
        {cond: compile(@test, @test.outputs, :loop_test), body: compile(@step, outputs, :loop_body)}
      end

      def compile(trace, outputs, role)
        trace.builder.to_function(trace.placeholders, @captured, outputs, role:)
      end

      # The results pass through an IdentityN op, beside all that their gradient needs.
      def add_with_history
        results, history = LoopHistory.new(self, @inputs).run
        call = bind_op(:IdentityN, results + @inputs + history)
        hints = Operation.hints(rule: method(:differentiate_from_history))
        Dispatch::Scope.current.perform(call, hints).outputs.first(size)
      end

      def differentiate_from_history(operation, gradients, wanted)
        places = size...(size + @inputs.size)
        gradient = LoopGradient.new(self, operation.inputs[places], wanted[places])
        history = operation.inputs.drop(places.end)
        ([nil] * size) + gradient.run(operation.inputs.first(size), gradients, history)
      end

      def differentiate_by_rerun(snapshot, operation, gradients, wanted)
        refuse_rerun unless snapshot

        inputs = operation.inputs
        restored = inputs.first(size) + snapshot.restore(inputs.drop(size))
        results, history = LoopHistory.new(self, restored).run
        LoopGradient.new(self, inputs, wanted).run(results, gradients, history)
      end

      def refuse_rerun
        raise UnimplementedError,
              "this traced loop draws random numbers or uses other state than plain variables, " \
              "so its gradient needs a tape right around it: in the same Tf.function block, and " \
              "inside any other loop or cond. Under XLA it also needs maximum_iterations:"
      end
    end
  end
end
