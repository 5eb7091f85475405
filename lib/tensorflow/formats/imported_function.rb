# frozen_string_literal: true

require_relative "function_runner"
require_relative "inlining"

module TensorFlow
  module Formats
    # One concrete function of a RestoredModel, on flat tensors.
    class ImportedFunction
      def initialize(model, name)
        @model = model
        @name = name
        @captured = model.objects.concrete(name)[:bound_inputs].map { |id| model.value(id) }
        @handles = Dispatch::Scope.eagerly { Inlining.tensors(@captured) }
        @runner = FunctionRunner.new(model.objects.library, name)
      end

      # Takes and gives an Array of tensors.
      def invoke(inputs)
        scope = Dispatch::Scope.current
        return @runner.run(inputs, @handles) if scope.builder.nil? && scope.tapes.empty?

        # As part of the caller's trace, its gathers and loops are right under the caller's tape.
        # A Graph would not keep its stateful ops in order.
        scope.builder && !scope.builder.for_session? ? inline(inputs) : traced.call(*inputs)
      end

      private

      def inline(inputs) = Inlining.call(@model, @name, inputs + @captured)
      def traced = @traced ||= Tf::Function.new(reduce_retracing: true) { |*inputs| inline(inputs) }
    end
  end
end
