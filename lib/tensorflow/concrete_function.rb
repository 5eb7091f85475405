# frozen_string_literal: true

require_relative "tracing/trace"

module TensorFlow
  # One trace of a function, for one set of dtypes and shapes.
  class ConcreteFunction
    include Dispatch::Support

    # Outside tensors and variable handles, which the function takes after its own inputs.
    attr_reader :captured_inputs

    # @api private
    def initialize(trace, jit_compile: false)
      @trace = trace
      @jit_compile = jit_compile
      @captured_inputs = trace.builder.captured.freeze
      @endless = trace.builder.endless?
      @backward = {}
    end

    # Takes the tensor arguments alone, flat and in order.
    def call(*inputs)
      specs = input_specs
      invalid!("this function takes #{specs.size} tensors, got #{inputs.size}") unless inputs.size == specs.size
      invoke(specs.zip(inputs).map { |spec, input| spec.convert(input) })
    end

    def input_specs = @trace.placeholders.map { |placeholder| TensorSpec.from_tensor(placeholder) }

    # @api private
    # The block's result, with a spec for each tensor.
    def result_specs = @trace.pack(@trace.outputs.map { |output| TensorSpec.from_tensor(output) })

    def inspect = "#<#{self.class} (#{input_specs.map { "#{_1.dtype}#{_1.shape}" }.join(", ")})>"

    # @api private
    def invoke(inputs)
      scope = Dispatch::Scope.current
      return @trace.pack(run(scope, inputs + @captured_inputs)) if scope.builder.nil? && scope.tapes.empty?

      @trace.announce_variables
      @trace.pack(scope.perform(bind_op(observing_function, *inputs, *@captured_inputs), hints).outputs)
    end

    private

    def run(scope, inputs)
      return op(native_function, *inputs) unless @endless

      scope.perform(bind_op(native_function, *inputs), Operation.hints(endless: true)).outputs
    end

    # The attr converter asks for this, too.
    def native_function = @native_function ||= compile(@trace.outputs)

    # Also returns what its gradient will need.
    def observing_function
      @observing_function ||= observations.empty? ? native_function : compile(@trace.outputs + observations)
    end

    def observations = @observations ||= @trace.builder.observations

    def compile(outputs)
      @trace.builder.to_function(@trace.placeholders, @captured_inputs, outputs, jit_compile: @jit_compile)
    end

    def hints
      @hints ||= Operation.hints(rule: method(:differentiate), shapes: (@trace.outputs + observations).map(&:shape),
                                 endless: @endless)
    end

    def differentiate(operation, gradients, wanted)
      values = operation.inputs + operation.outputs.last(observations.size)
      backward = @backward[[gradients.map(&:nil?), wanted]] ||= trace_backward(gradients, wanted)
      backward.invoke(values.reject { _1.dtype == :resource } + gradients.compact)
    end

    # Variables stay captured, so the backward function takes every other value and then the gradients.
    def trace_backward(gradients, wanted)
      inputs = @trace.placeholders + @captured_inputs
      known = (inputs + observations).reject { _1.dtype == :resource }
      seeded = (@trace.outputs + observations).select.with_index { |_, index| gradients[index] }
      trace = Tracing::Trace.new(known + seeded) do |values|
        sources = inputs.select.with_index { |_, index| wanted[index] }
        found = @trace.gradients(known.zip(values), seeded.zip(values.drop(known.size)), sources)
        wanted.map { |flag| found.shift if flag }
      end
      ConcreteFunction.new(trace, jit_compile: @jit_compile)
    end
  end
end
