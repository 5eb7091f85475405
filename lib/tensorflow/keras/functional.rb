# frozen_string_literal: true

require_relative "functional_state"
require_relative "model"

module TensorFlow
  module Keras
    # A model of layers that were wired by calling them on KerasTensors.
    # `Model.new(inputs:, outputs:)` makes one.
    #
    # @example
    #   left = Tf::Keras::Input([1])
    #   right = Tf::Keras::Input([1])
    #   model = Tf::Keras::Model.new(inputs: {left:, right:}, outputs: left + right)
    #   model.predict({left: [[1]], right: [[2]]}) # => [[3.0]]
    class Functional < Model
      Declaration.write(self) do
        state_class FunctionalState
        suits_xla
      end

      # Makes the model and its layers from what `get_config` gave, here or in Python.
      def self.from_config(config)
        own = Constructor.registered(self)
        return super if own&.makes_layers?(config)

        reader = Saving::WiringReader.new(config)
        model = own ? own.make_wired(reader.ends, config) : new(*reader.ends, name: config["name"])
        Saving::WeightsFile.note_order(model, reader.layers)
        State.of(model).read_trainable(config)
        model
      end

      # The inputs and the outputs go by position or by name. Each is a KerasTensor, or an Array or
      # a Hash of them.
      def initialize(given_inputs = nil, given_outputs = nil, inputs: given_inputs,
                     outputs: given_outputs, **options)
        super(**options)
        State.of(self).connect(inputs, outputs)
        self.trainable = false unless trainable?
      end

      # Its inputs, in the structure that they were given in.
      def input = State.of(self).given_inputs

      # Its outputs, in the structure that they were given in.
      def output = State.of(self).given_outputs

      # Its inputs, as a flat Array.
      def inputs = Dispatch::Structure.flatten(input)

      # Its outputs, as a flat Array.
      def outputs = Dispatch::Structure.flatten(output)

      # Runs the layers on one value for each input, given in order or by name.
      # `mask:` has a mask or nil for each, in the order of `inputs`.
      def call(inputs, mask: nil)
        State.of(self).compute(mask ? Masks.attach_all(inputs, mask) : inputs)
      end

      # Its name, and the configs and connections of its layers, as a .keras file has them.
      def get_config = ModelConstructor.config(self) { Saving::WiringWriter.new(self).config }
    end
  end
end
