# frozen_string_literal: true

require_relative "engine"

module TensorFlow
  module Serving
    # A .keras file behind `predict`, as one traced function.
    class KerasEngine < Engine
      # Takes the path of the file, or a model that is in memory.
      def initialize(source)
        super()
        keras = Tf::Keras # This also loads Tracking.
        @model, @runs_own_code = keras.const_get(:Registry).watching do
          source.is_a?(keras::Model) ? source : keras.load_model(source, compile: false)
        end
        state = Tracking::State.of(@model)
        @function = state.serving_function.concrete_function
        results = Dispatch::Structure.flatten(@function.result_specs)
        outputs = state.served_names(@function.result_specs).zip(results).map do |name, spec|
          TensorSpec.new(spec.shape, spec.dtype, name:)
        end
        @signatures = [Model::Signature.new("serving_default", state.input_specs, outputs)]
      end

      def run(signature, given)
        function = @function or raise_closed
        results = function.invoke(signature.convert(given))
        signature.label(Dispatch::Structure.flatten(results))
      end

      # Whether the file names classes or functions of the program's, and so is not all there is.
      def runs_own_code? = @runs_own_code

      def restored = @model || raise_closed
      def close = @function = @model = nil
    end
  end
end
