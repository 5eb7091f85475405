# frozen_string_literal: true

require_relative "engine"

module TensorFlow
  module Serving
    # A .keras file behind `predict`, as one traced function.
    class KerasEngine < Engine
      def initialize(path)
        super()
        model = Tf::Keras.load_model(path, compile: false)
        @function = model.__send__(:serving_function).concrete_function
        outputs = model.__send__(:output_names, nil).zip(Dispatch::Structure.flatten(@function.result_specs)).map do |name, spec|
          TensorSpec.new(spec.shape, spec.dtype, name:)
        end
        @signatures = [Model::Signature.new("serving_default", model.input_specs, outputs)]
      end

      def run(signature, given)
        function = @function or raise FailedPreconditionError, "this model is closed"
        signature.label(Dispatch::Structure.flatten(function.invoke(signature.convert(given))))
      end

      def close = @function = nil
    end
  end
end
