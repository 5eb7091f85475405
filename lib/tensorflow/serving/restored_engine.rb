# frozen_string_literal: true

require_relative "engine"

module TensorFlow
  module Serving
    # A TensorFlow 2 SavedModel, whose signatures are calls of its restored functions.
    class RestoredEngine < Engine
      # `calls` has a SignatureCall for each signature.
      def initialize(model, calls)
        super()
        @signatures = calls.keys
        @calls = calls.compare_by_identity
        @model = model
        # Now, so that forked children share them.
        calls.each_value { |call| model.function(call.function_name) }
      end

      def run(signature, given)
        call = @calls.fetch(signature)
        signature.label(call.run(restored.function(call.function_name), signature.convert(given)))
      end

      # Python may have been told of shapes that the ops do not show.
      def run_in_scope(signature, given)
        return Dispatch::Scope.eagerly { run(signature, given) } if constant_in_trace?(given)

        outputs = super
        outputs.merge(signature.outputs) do |_name, output, spec|
          spec.is_a?(TensorSpec) ? Dispatch::Shapes.enforce(spec.shape, output) : output
        end
      end

      def functions
        all = restored.functions.values.sort_by(&:name)
        Model::Outputs.by_name(all.map { |function| Model::SavedFunction.new(function) })
      end

      def callable
        all = restored.functions
        found = all.size == 1 ? all.values.first : all["__call__"]
        return Model::SavedFunction.new(found) if found
        raise NotFoundError, "the model has no functions; use predict" if all.empty?

        raise NotFoundError, "the model has no __call__; call one of its functions #{all.keys.sort}"
      end

      def restored = @model || raise_closed
      def close = @model = nil

      private

      # Such a prediction is computed at once, so that the traced block can read its values.
      def constant_in_trace?(given)
        scope = Dispatch::Scope.current
        return false unless scope.builder && scope.tapes.empty?

        Dispatch::Structure.flatten(given).none? { |leaf| leaf in SymbolicTensor | Variable }
      end
    end
  end
end
