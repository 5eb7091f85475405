# frozen_string_literal: true

require_relative "parts"
require_relative "topology"

module TensorFlow
  module Keras
    # What `Model.new(inputs:, outputs:)` makes. Each is a KerasTensor, or an Array or Hash of them.
    class Functional < Model
      def initialize(given_inputs = nil, given_outputs = nil, inputs: given_inputs, outputs: given_outputs, **options)
        super(**options)
        [inputs, outputs].each { |side| check_wired(side) }
        @ends = Struct.new(:inputs, :outputs).new(inputs, outputs)
        flat_ends = [inputs, outputs].map { |side| KerasTensor.within(side) }
        @topology = Topology.new(*flat_ends)
        # Checkpoint keys follow this order, and a weights file that of the topology.
        @layers = Topology.new(*flat_ends, :inputs_by_position).layers
        twice, = @layers.map(&:name).tally.find { |_, count| count > 1 }
        invalid!("two layers are named #{twice}") if twice
        keras_state.construction.run(self) { keras_state.build_specs = [input_specs] }
        self.trainable = false unless trainable?
      end

      # `input` and `output` keep the structure that they were given in; `inputs` and `outputs` are flat.
      def input = @ends.inputs
      def output = @ends.outputs
      def inputs = Dispatch::Structure.flatten(input)
      def outputs = Dispatch::Structure.flatten(output)

      def call(inputs)
        values = self.inputs.zip(Dispatch::Structure.flatten(inputs)).to_h
        @topology.nodes.each do |node|
          next if node.layer.is_a?(Layers::InputLayer)

          arguments, options = Dispatch::Structure.map([node.arguments, node.options]) do |leaf|
            leaf.is_a?(KerasTensor) ? values.fetch(leaf) : leaf
          end
          # A `training: true` that was wired in stays; so does false, as for a frozen base.
          results = Dispatch::Structure.flatten(node.layer.call(*arguments, **options))
          node.outputs.zip(results) { |wired, value| values[wired] = value }
        end
        Dispatch::Structure.map(output) { |wired| values.fetch(wired) }
      end

      def get_config
        {"name" => name, "trainable" => trainable?, **Wiring.dump(self, @topology)}
      end

      def self.from_config(config)
        new(*Wiring.new(config).ends, name: config["name"]).with_trainable_from(config)
      end

      # @api private
      def direct_layers = @topology.layers | super

      # @api private
      def input_specs
        @input_specs ||= names_of(input).zip(inputs).map do |key, wired|
          TensorSpec.new([nil, *wired.shape.drop(1)], wired.dtype, name: key)
        end
      end

      private

      def check_wired(side)
        parts = side.is_a?(Hash) ? side.values : [side].flatten(1)
        return if parts.any? && parts.all?(KerasTensor)

        invalid!("inputs and outputs must come from Keras::Input and from layers")
      end

      def names_of(side)
        return side.keys.map(&:to_s) if side.is_a?(Hash)

        seen = Hash.new(-1)
        Dispatch::Structure.flatten(side).map { |wired| [wired.name, (seen[wired.name] += 1).nonzero?].compact.join("_") }
      end

      def output_names(_outputs) = names_of(output)
      def pack_inputs(tensors) = inputs.one? ? tensors.first : tensors

      def accept_input(given)
        values = Parts.split(given, input_specs.map(&:name), "the input")
        pack_inputs(values.zip(input_specs).map { |value, spec| Parts.conform(value, spec) })
      end
    end
  end
end
