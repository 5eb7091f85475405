# frozen_string_literal: true

require_relative "tracing/composite_inputs"
require_relative "tracing/trace"

module TensorFlow
  # One trace of a function, for one set of dtypes and shapes. `Function#concrete_function` gives
  # it.
  class ConcreteFunction
    include Dispatch::Support

    # Outside tensors and variable handles, which the function takes after its own inputs.
    attr_reader :captured_inputs

    # @api private
    # `key` is the CallKey that it was traced for. The block traces the function again, in the
    # scope that is then in force.
    def initialize(trace, key: [], jit_compile: false, &retrace)
      @trace = trace
      @composites = Tracing::CompositeInputs.new(key)
      @retrace = retrace
      @jit_compile = jit_compile
      @captured_inputs = trace.builder.captured.freeze
      @endless = trace.builder.endless?
      @backward_functions = {}
    end

    # Runs the trace. It takes the tensor arguments alone, flat and in order. A ragged or a sparse
    # tensor stands for its components, and must have the shape that was traced.
    def call(*inputs) = invoke(@composites.flatten(inputs) { |flat| converted(flat) })

    # A TensorSpec for each argument of `call`.
    def input_specs = @trace.placeholders.map { |placeholder| TensorSpec.from_tensor(placeholder) }

    # @api private
    # The block's result, with a spec for each tensor.
    def result_specs = @trace.pack(@trace.outputs.map { |output| TensorSpec.from_tensor(output) })

    # The dtype and shape of each input.
    def inspect
      inputs = input_specs.map { |spec| "#{spec.dtype}#{spec.shape}" }
      "#<#{self.class} (#{inputs.join(", ")})>"
    end

    # @api private
    # As `call`, for an Array of tensors that are known to fit.
    def invoke(inputs)
      scope = Dispatch::Scope.current
      return @retrace.call.invoke(inputs) if scope.builder&.for_xla? && retrace_for_xla?

      inputs += @captured_inputs
      return @trace.pack(run(scope, inputs)) if scope.builder.nil? && scope.tapes.empty?

      @trace.announce_variables
      @trace.pack(scope.perform(bind_op(differentiable_function, *inputs), hints).outputs)
    end

    # @api private
    # The trace that an export makes its functions of. Only a call can ask for XLA. A signature
    # gets a composite as loose components, which nothing has checked yet.
    def exported_trace
      return @trace unless @jit_compile || @composites.any?

      Tracing::Trace.new(input_specs) { |inputs| invoke(@composites.checked(inputs)) }
    end

    private

    def converted(inputs)
      specs = input_specs
      unless inputs.size == specs.size
        invalid!("this function takes #{specs.size} tensors, got #{inputs.size}")
      end
      specs.zip(inputs).map { |spec, input| spec.convert(input) }
    end

    def retrace_for_xla? = @retrace && @trace.builder.beyond_xla?

    def run(scope, inputs)
      return op(native_function, *inputs) unless @endless

      scope.perform(bind_op(native_function, *inputs), Operation.hints(endless: true)).outputs
    end

    # The extension asks for this too, when the function is the value of an op's attr.
    def native_function = @native_function ||= compile(@trace.outputs)

    # Also returns the results of stateful ops, which its gradient cannot compute again.
    def differentiable_function
      @differentiable_function ||= stateful_results.empty? ? native_function : compile(all_outputs)
    end

    def stateful_results = @stateful_results ||= @trace.builder.stateful_results
    def all_outputs = @trace.outputs + stateful_results

    def compile(outputs)
      placeholders = @trace.placeholders
      @trace.builder.to_function(placeholders, @captured_inputs, outputs, jit_compile: @jit_compile)
    end

    def hints
      @hints ||= Operation.hints(rule: method(:differentiate), shapes: all_outputs.map(&:shape),
                                 endless: @endless, repeatable: @trace.builder.repeatable?)
    end

    # The gradient rule of a call. Each pattern of given and wanted gradients gets its own function.
    def differentiate(operation, gradients, wanted)
      pattern = [gradients.map(&:nil?), wanted]
      backward = @backward_functions[pattern] ||= trace_backward(gradients, wanted)
      values = operation.inputs + operation.outputs.last(stateful_results.size)
      backward.invoke(without_resources(values) + gradients.compact)
    end

    # Variables stay captured, so it takes every other value and then the gradients.
    def trace_backward(gradients, wanted)
      inputs = @trace.placeholders + @captured_inputs
      sources = inputs.select.with_index { |_, index| wanted[index] }
      known = without_resources(inputs + stateful_results)
      targets = all_outputs.select.with_index { |_, index| gradients[index] }

      trace = Tracing::Trace.new(known + targets) do |values|
        found = @trace.gradients(known.zip(values), targets.zip(values.drop(known.size)), sources)
        wanted.map { |is_wanted| found.shift if is_wanted }
      end
      # XLA can make neither the variables nor the open-ended lists of a loop's gradient.
      ConcreteFunction.new(trace, jit_compile: @jit_compile && !@endless)
    end

    def without_resources(tensors) = tensors.reject { |tensor| tensor.dtype == :resource }
  end
end
