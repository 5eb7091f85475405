# frozen_string_literal: true

module TensorFlow
  module Keras
    # The names of Python's keras.models.
    module Models
      # Another name for Keras::Model.
      Model = Keras::Model
      # Another name for Keras::Sequential.
      Sequential = Keras::Sequential

      # The same as `Keras.load_model`.
      def self.load_model(filepath, compile: true, custom_objects: nil, safe_mode: true)
        Keras.load_model(filepath, compile:, custom_objects:, safe_mode:)
      end

      # The same as `Keras.clone_model`.
      def self.clone_model(model, input_tensors: nil, clone_function: nil, call_function: nil,
                           recursive: false)
        Keras.clone_model(model, input_tensors:, clone_function:, call_function:, recursive:)
      end
    end
  end
end
