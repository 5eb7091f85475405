# frozen_string_literal: true

require_relative "serving/lite_source"
require_relative "lite/interpreter"
require_relative "lite/tensor"

module TensorFlow
  # Runs `.tflite` models on Google's LiteRT library, tensor by tensor. Start with {Interpreter}.
  # {TensorFlow.load_model} is the shorter way to run one.
  module Lite
    # How a tensor's integers stand for real numbers: `real = scale * (quantized - zero_point)`.
    # Both are 0 for a tensor that is not quantized.
    QuantizationParams = Struct.new(:scale, :zero_point)

    # Writes one signature of a model to a `.tflite` file, and returns the file's absolute path.
    # The model is a {Keras::Model}, or the path of a SavedModel or a Keras file.
    #
    # `quantize:` stores the weights as `:int8` or `:float16`. Inputs and outputs keep their dtypes.
    # `signature:` and `tags:` are as for {Model#predict} and {TensorFlow.load_model}.
    #
    # The result is compared with the original on made-up inputs, unless `check:` is false. An
    # {UnimplementedError} says how they differ, or which ops Lite lacks. Nothing is written then.
    #
    # @example
    #   Tf::Lite.convert("models/churn", "churn.tflite")
    #   Tf.load_model("churn.tflite").predict(amounts: [[1, 2, 3, 4]], plan: [1])[:churn]
    #   # => [30.0]
    def self.convert(model, destination, quantize: nil, signature: nil, tags: nil, check: true)
      Loading.library(File.expand_path("conversion", __dir__))
      Conversion::Command.run(model, destination, quantize:, signature:, tags:, check:)
    end
  end
end
