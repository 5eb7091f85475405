# frozen_string_literal: true

require_relative "inlining"

module TensorFlow
  module Formats
    # One concrete function of a RestoredModel, on flat tensors.
    class ImportedFunction
      include Dispatch::Support

      def initialize(model, name)
        @model = model
        @library = model.objects.library
        @name = name
        @captured = model.objects.concrete(name)[:bound_inputs].map { |id| model.value(id) }
        @handles = Dispatch::Scope.eagerly { captured_tensors }
        # oneDNN gains most from fusing ops, which only TensorFlow's own run of a function does.
        @program = @library.program(name) unless Dispatch::Runtime.onednn?
      end

      # Takes and gives an Array of tensors.
      def invoke(inputs)
        scope = Dispatch::Scope.current
        return @program.run(inputs + @handles) if @program && scope.equal?(Dispatch::Scope::EAGER)
        return run(scope, inputs) if scope.builder.nil? && scope.tapes.empty?

        # As part of the caller's trace, its gathers and loops are right under the caller's tape.
        # A Graph would not keep its stateful ops in order.
        scope.builder && !scope.builder.for_session? ? inline(inputs) : traced.call(*inputs)
      end

      private

      def run(scope, inputs)
        call = bind_op(native_function, *inputs, *captured_tensors)
        scope.perform(call, Operation.hints(endless: true)).outputs
      end

      def inline(inputs) = Inlining.call(@model, @name, inputs + @captured)
      def traced = @traced ||= Tf::Function.new(reduce_retracing: true) { |*inputs| inline(inputs) }
      def captured_tensors = Inlining.tensors(@captured)
      def native_function = @native_function ||= @library.function(@name)
    end
  end
end
