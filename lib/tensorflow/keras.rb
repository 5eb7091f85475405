# frozen_string_literal: true

module TensorFlow
  # Keras 3: its names, defaults and numerics.
  module Keras
    %w[configurable catalog seed_generator activations initializers regularizers losses metrics optimizers layer layers
       model functional sequential callbacks utils datasets saving/archive]
      .each { |file| require_relative "keras/#{file}" }

    class << self
      # The start of a functional model. `shape:` leaves out the batch dimension.
      def Input(shape = nil, **options) = Layers::InputLayer.new(shape:, **options).output # rubocop:disable Naming/MethodName
      alias input Input

      # Reads a .keras file. Nothing in it is ever evaluated: a layer that this gem lacks raises by name.
      def load_model(filepath, compile: true) = Archive.read(filepath, compile)
    end

    # Python's keras.models.
    module Models
      Model = Keras::Model
      Sequential = Keras::Sequential

      def self.load_model(...) = Keras.load_model(...)
    end
  end
end
