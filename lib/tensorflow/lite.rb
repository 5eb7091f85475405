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
  end
end
