# frozen_string_literal: true

require_relative "engine"

module TensorFlow
  module Serving
    # A .keras file behind `predict`, as one traced function.
    class KerasEngine < Engine
      def initialize(path)
        super()
        @model = Tf::Keras.load_model(path, compile: false) # This also loads Tracking.
        state = Tracking::State.of(@model)
        @function = state.serving_function.concrete_function
        results = Dispatch::Structure.flatten(@function.result_specs)
        outputs = state.output_names(@function.result_specs).zip(results).map do |name, spec|
          TensorSpec.new(spec.shape, spec.dtype, name:)
        end
        @signatures = [Model::Signature.new("serving_default", state.input_specs, outputs)]
      end

      def run(signature, given)
        function = @function
        raise FailedPreconditionError, "this model is closed" unless function

        results = function.invoke(signature.convert(given))
        signature.label(Dispatch::Structure.flatten(results))
      end

      def restored = @model || raise_closed
      def close = @function = @model = nil
    end
  end
end
