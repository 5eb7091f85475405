# frozen_string_literal: true

require_relative "trace"

module TensorFlow
  # `Tf.while_loop`: a Ruby loop when eager, and otherwise one While node.
  class Loop
    include Support

    def initialize(condition, body, variables, limit)
      invalid!("loop_vars must be an Array with at least one item") unless variables.is_a?(Array) && !variables.empty?
      @condition = condition
      @body = body
      @structure = variables
      @limit = limit && tensor(limit, :int32)
      @initial = Nest.flatten(variables).map { |value| tensor(value) }
      @initial.unshift(tensor(0)) if @limit
    end

    def run
      state = @initial
      state = advance(state) while proceed(state).value
      unpack(state)
    end

    def add(invariants)
      specs = specs_for(invariants)
      test = Trace.new(specs) { |state| proceed(state) }
      step = Trace.new(specs) { |state| advance(state) }
      step.outputs.zip(specs) { |output, spec| check_invariant(output, spec) }
      [test, step].each(&:announce_variables)
      unpack(node(test, step, specs).outputs)
    end

    private

    def unpack(state) = Nest.pack(@structure, @limit ? state.drop(1) : state)

    def proceed(state)
      verdict = Tf.reshape(tensor(@condition.call(*unpack(state)), :bool), [])
      @limit ? verdict & (state.first < @limit) : verdict
    end

    def advance(state)
      result = @body.call(*unpack(state))
      result = [result] if @structure.size == 1 && !(result.is_a?(Array) && Nest.flatten_like(@structure, result))
      values = Nest.flatten_like(@structure, result) or invalid!("the loop body must give the structure of loop_vars")
      values.unshift(state.first + 1) if @limit
      values.zip(state).map { |value, before| tensor(value, before.dtype) }
    end

    def specs_for(invariants)
      shapes = invariants ? Nest.flatten_like(@structure, invariants) : @initial.map(&:shape)
      invalid!("shape_invariants must have a shape for each of loop_vars") unless shapes
      shapes.unshift([]) if invariants && @limit
      @initial.zip(shapes).map do |value, shape|
        TensorSpec.new(shape.is_a?(TensorSpec) ? shape.shape : shape, value.dtype).tap { _1.convert(value) }
      end
    end

    def check_invariant(output, spec)
      return if Shapes.common(output.shape, spec.shape) == spec.shape

      invalid!("a loop variable of shape #{spec.shape} becomes #{output.shape.inspect} in the body; " \
               "pass shape_invariants: with nil for what varies")
    end

    # Captured tensors travel as loop variables that never change.
    def node(test, step, specs)
      captured = (test.builder.captured + step.builder.captured).uniq(&:__id__)
      cond = test.builder.to_function(test.placeholders, captured, test.outputs)
      passed_on = captured.map { step.builder.argument(_1) }
      body = step.builder.to_function(step.placeholders, captured, step.outputs + passed_on)
      shapes = (specs + captured).map(&:shape)
      hints = Operation.hints(shapes:, rule: method(:refuse_gradient))
      Scope.current.perform(bind_op(:While, @initial + captured, cond:, body:, output_shapes: shapes), hints)
    end

    def refuse_gradient(*)
      raise UnimplementedError, "no gradient is defined for op While, a traced while_loop; " \
                                "run the loop eagerly under the tape, or unroll it with a Ruby loop"
    end
  end
  private_constant :Loop
end
