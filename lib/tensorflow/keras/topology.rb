# frozen_string_literal: true

module TensorFlow
  module Keras
    # The calls between a functional model's inputs and outputs.
    class Topology
      # Each after those that feed it.
      attr_reader :nodes

      # `order` names the method of a node that lists its inputs.
      def initialize(inputs, outputs, order = :inputs)
        @order = order
        @inputs = inputs.to_h { |input| [input, true] }
        @first_seen = {}.compare_by_identity
        @nodes = []
        @visited = {}.compare_by_identity
        outputs.each { |output| visit(output) }
      end

      # In Keras's order, deepest first, on which the names inside a weights file depend.
      def layers = @layers ||= deepest_first

      private

      def deepest_first
        unused = @inputs.keys.select { input_layer?(_1) }.map { _1.node.layer }.reject { @first_seen.key?(_1) }
        depths = layer_depths
        (unused + @first_seen.keys).sort_by.with_index { |layer, index| [-depths.fetch(layer, 0), index] }
      end

      def visit(output)
        stack = [output]
        while (item = stack.pop)
          next @nodes << item unless item.is_a?(KerasTensor)
          next if @visited.key?(item.node) || (@inputs.key?(item) && !input_layer?(item))

          refuse(item) if input_layer?(item) && !@inputs.key?(item)
          @visited[item.node] = @first_seen[item.node.layer] = true
          stack.push(item.node, *item.node.public_send(@order).reverse)
        end
      end

      def input_layer?(tensor) = tensor.node.layer.is_a?(Layers::InputLayer)

      def refuse(input)
        raise InvalidArgumentError, "the outputs depend on #{input.name}, which is not among the inputs"
      end

      def layer_depths
        of_nodes = Hash.new(0).compare_by_identity
        @nodes.reverse.each_with_object({}.compare_by_identity) do |node, of_layers|
          depth = of_layers[node.layer] = [of_nodes[node], of_layers.fetch(node.layer, 0)].max
          node.inputs.each { |input| of_nodes[input.node] = [of_nodes[input.node], depth + 1].max }
        end
      end
    end
    private_constant :Topology
  end
end
