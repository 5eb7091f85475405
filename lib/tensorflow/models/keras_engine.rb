# frozen_string_literal: true

module TensorFlow
  # A .keras file behind `predict`, as one traced function.
  class KerasEngine
    attr_reader :signatures

    def initialize(path)
      model = Tf::Keras.load_model(path, compile: false)
      @function = model.__send__(:serving_function).concrete_function
      outputs = model.__send__(:output_names, nil).zip(Nest.flatten(@function.result_specs)).map do |name, spec|
        TensorSpec.new(spec.shape, spec.dtype, name:)
      end
      @signatures = [Model::Signature.new("serving_default", model.input_specs, outputs)]
    end

    def run(signature, given)
      function = @function or raise FailedPreconditionError, "this model is closed"
      signature.label(Nest.flatten(function.invoke(signature.convert(given))))
    end

    def close = @function = nil
  end
  private_constant :KerasEngine
end
