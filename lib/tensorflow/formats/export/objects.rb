# frozen_string_literal: true

require_relative "../object_graph"
require_relative "object_tree"

module TensorFlow
  module Formats
    class Export
      # The graph of objects from which an export is restored, and its checkpoint. Both have the
      # nodes of one ObjectTree, under the same ids.
      class Objects
        VERSION = {producer: 1, min_consumer: 1}.freeze

        # Each variable's key in the checkpoint.
        attr_reader :keys

        def initialize(root, signatures, tables)
          @tree = ObjectTree.new(root, signatures, tables)
          @keys = {}.compare_by_identity
          @tree.nodes.each do |node|
            @keys[node.object] = ObjectGraph.key(node.path) if node.object.is_a?(Variable)
          end
        end

        # The Definition of each concrete function.
        def definitions
          objects = @tree.nodes.map(&:object)
          objects.grep(Signature).map(&:definition) + objects.grep(Definition)
        end

        # The fields of the SavedObjectGraph. The block names a constant's node in the flat graph.
        def saved(&)
          functions = definitions.to_h do |definition|
            [definition.name, definition.concrete_function { |capture| @tree.id(capture) }]
          end
          nodes = @tree.nodes.map { |node| {children: children(node), **describe(node.object, &)} }
          {nodes:, concrete_functions: functions}
        end

        # What the checkpoint holds, by key.
        def tensors
          nodes = @tree.nodes.map do |node|
            ObjectGraph.fields(node.object, node.path, node.children)
          end
          ObjectGraph.tensors_with(nodes, @keys.to_h { |variable, key| [key, variable] })
        end

        private

        def children(node) = ObjectGraph.references(node.children)

        def describe(object)
          case object
          when Variable then {variable: variable(object)}
          when Tensor then {constant: {operation: yield(object)}}
          when Dispatch::TableHandle then {resource: {}}
          when Signature then object.definition.as_signature
          when Definition then object.as_function
          else {user_object: {identifier: identifier(object), version: VERSION}}
          end
        end

        # Python refuses a name that a node cannot have, once it saves the variable again.
        def variable(own)
          {dtype: StructuredWriter.dtype(own.dtype), shape: StructuredWriter.shape(own.shape),
           trainable: own.trainable? && !@tree.frozen_variable?(own),
           name: Tracing::GraphBuilder.variable_name(own)}
        end

        # Which class Python makes for it.
        def identifier(object)
          return "signature_map" if object.equal?(@tree.signature_map)
          return "trackable_list_wrapper" if object.is_a?(Array) || Tracking::Tree.set?(object)

          object.is_a?(Hash) ? "trackable_dict_wrapper" : "_generic_user_object"
        end
      end
    end
  end
end
