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
        refuse_unknown_ops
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

      # Ops whose names start with "_" are TensorFlow's private ones, which it does not list.
      def refuse_unknown_ops
        types = @model.objects.library.op_types([@name]).grep_v(/\A_/)
        missing = types.map(&:to_sym) - Native.op_names
        raise NotFoundError, ModelFile.missing_op(missing.first) if missing.any?
      end

      def inline(inputs) = Inlining.call(@model, @name, inputs + @captured)
      def traced = @traced ||= Tf::Function.new(reduce_retracing: true) { |*inputs| inline(inputs) }
    end
  end
end
