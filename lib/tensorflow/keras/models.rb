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
      def self.load_model(filepath, compile: true) = Keras.load_model(filepath, compile:)
    end
  end
end
