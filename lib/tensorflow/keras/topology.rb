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
        @seen_layers = {}.compare_by_identity
        @seen_nodes = {}.compare_by_identity
        @nodes = []
        outputs.each { |output| visit(output) }
      end

      # In Keras's order, deepest first, on which the names inside a weights file depend.
      def layers = @layers ||= deepest_layers_first

      # The nodes in the order in which Keras runs them: deepest first.
      def nodes_by_depth = @nodes_by_depth ||= deepest_nodes_first

      private

      def deepest_nodes_first
        own = depths.first.select { |node, _| @seen_nodes.key?(node) }
        own.sort_by.with_index { |(_, depth), index| [-depth, index] }.map(&:first)
      end

      def deepest_layers_first
        input_layers = @inputs.keys.select(&:model_input?).map { |x| x.node.layer }
        unused = input_layers.reject { |layer| @seen_layers.key?(layer) }
        of_layers = depths.last
        (unused + @seen_layers.keys).sort_by.with_index do |layer, index|
          [-of_layers.fetch(layer, 0), index]
        end
      end

      # A node goes on the stack below its inputs, so it comes off once they are all listed.
      def visit(output)
        stack = [output]
        while (item = stack.pop)
          next @nodes << item unless item.is_a?(KerasTensor)
          next if @seen_nodes.key?(item.node) || (@inputs.key?(item) && !item.model_input?)

          refuse(item) if item.model_input? && !@inputs.key?(item)
          @seen_nodes[item.node] = true
          @seen_layers[item.node.layer] = true
          stack.push(item.node, *item.node.public_send(@order).reverse)
        end
      end

      def refuse(input)
        Backend.invalid!("the outputs depend on #{input.name}, which is not among the inputs")
      end

      # For each node and for each layer, the most calls that lie between it and an output.
      def depths
        of_nodes = Hash.new(0).compare_by_identity
        of_layers = {}.compare_by_identity
        @nodes.reverse_each do |node|
          depth = [of_nodes[node], of_layers.fetch(node.layer, 0)].max
          of_nodes[node] = of_layers[node.layer] = depth
          node.inputs.each { |input| of_nodes[input.node] = [of_nodes[input.node], depth + 1].max }
        end
        [of_nodes, of_layers]
      end
    end
    private_constant :Topology
  end
end
