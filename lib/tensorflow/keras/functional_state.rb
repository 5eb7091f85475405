# frozen_string_literal: true

require_relative "model_state"
require_relative "topology"

module TensorFlow
  module Keras
    # All that Keras keeps about a functional model.
    class FunctionalState < ModelState
      # Its KerasTensors, in the structures that they were given in.
      attr_reader :given_inputs, :given_outputs
      attr_reader :topology, :input_specs

      def connect(inputs, outputs)
        [inputs, outputs].each { |side| check_wired(side) }
        @given_inputs = inputs
        @given_outputs = outputs
        ends = [inputs, outputs].map { |side| KerasTensor.all_in(side) }
        @topology = Topology.new(*ends)
        # Checkpoint keys follow this order, and a weights file that of the topology.
        checkpointed["layers"] = Topology.new(*ends, :inputs_by_position).layers
        refuse_namesakes
        @makes_masks = Masks.any_on?(@topology.nodes.flat_map(&:outputs))
        @input_specs = names_of(inputs).zip(flat_inputs).map { |name, x| Parts.any_batch(x, name) }
        construction.run(self) { self.build_specs = [@input_specs] }
      end

      # Calls each layer in turn, with values in place of KerasTensors.
      def compute(inputs)
        values = flat_inputs.zip(Dispatch::Structure.flatten(inputs)).to_h
        nodes_for(inputs).each do |node|
          next if node.layer.is_a?(Layers::InputLayer)

          results = Dispatch::Structure.flatten(call_node(node, values))
          node.outputs.zip(results) { |wired, value| values[wired] = value }
        end
        Dispatch::Structure.map(@given_outputs) { |wired| values.fetch(wired) }
      end

      def file_entries
        {"module" => "keras.src.models.functional", "registered_name" => "Functional"}
      end

      def direct_layers = @topology.layers | super
      def output_names(_outputs) = names_of(@given_outputs)

      def record_specs = @input_specs

      def accept_input(given)
        given = RecordSource.read(given, @input_specs) if RecordSource.rows?(given)
        values = Parts.split(given, @input_specs.map(&:name), "the input")
        pack_inputs(values.zip(@input_specs).map { |value, spec| Parts.conform(value, spec) })
      end

      # Those of its flat inputs that some other layer than a FeatureSpace reads.
      def unfilled(inputs)
        return inputs if feature_spaces.empty?

        others = @topology.nodes.reject { |node| fills_gaps?(node.layer) }
        read = KerasTensor.all_in(others.map { |node| [node.arguments, node.options] })
        Dispatch::Structure.flatten(inputs).select.with_index do |_, place|
          read.any? { |wired| wired.equal?(flat_inputs[place]) }
        end
      end

      private

      def fills_gaps?(layer)
        layer.is_a?(FeatureSpace) || (layer.is_a?(Sequential) && !State.of(layer).space.nil?)
      end

      def flat_inputs = Dispatch::Structure.flatten(@given_inputs)
      def pack_inputs(tensors) = @input_specs.one? ? tensors.first : tensors
      def served_inputs = @given_inputs.is_a?(Hash) ? @given_inputs : pack_inputs(flat_inputs)

      # MultiHeadAttention takes the masks off its inputs, so with masks the order matters.
      def nodes_for(inputs)
        @makes_masks || Masks.any_on?(inputs) ? @topology.nodes_by_depth : @topology.nodes
      end

      # A `training:` that was wired in stays, as for a frozen base.
      def call_node(node, values)
        arguments, options = Dispatch::Structure.map([node.arguments, node.options]) do |leaf|
          leaf.is_a?(KerasTensor) ? values.fetch(leaf) : leaf
        end
        node.layer.call(*arguments, **options)
      end

      # A .keras file has no form for a Struct, or for deeper nesting.
      def check_wired(side)
        parts = (side in Array | Hash) ? Dispatch::Structure.entries(side).map(&:last) : [side]
        return if parts.any? && parts.all?(KerasTensor)

        raise InvalidArgumentError, "inputs and outputs must come from Keras::Input and from layers"
      end

      def refuse_namesakes
        name, = checkpointed["layers"].map(&:name).tally.find { |_, count| count > 1 }
        raise InvalidArgumentError, "two layers are named #{name}" if name
      end

      # A Hash's keys, or else the layers' names, with a number where one comes again.
      def names_of(side)
        return side.keys.map(&:to_s) if side.is_a?(Hash)

        uses = Hash.new(-1)
        Dispatch::Structure.flatten(side).map do |wired|
          number = uses[wired.name] += 1
          number.zero? ? wired.name : "#{wired.name}_#{number}"
        end
      end
    end
    private_constant :FunctionalState
  end
end
