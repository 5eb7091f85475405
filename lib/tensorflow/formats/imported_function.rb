# frozen_string_literal: true

module TensorFlow
  module Formats
    # One concrete function of a RestoredModel, on flat tensors.
    class ImportedFunction
      include Dispatch::Support

      def initialize(model, name)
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

        call = bind_op(native_function, *inputs, *captured_tensors)
        scope.perform(call, Operation.hints(endless: true)).outputs
      end

      private

      def captured_tensors = @captured.map { |own| own.is_a?(Variable) ? own.handle : own }
      def native_function = @native_function ||= @library.function(@name)
    end
  end
end
