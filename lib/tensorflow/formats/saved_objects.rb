# frozen_string_literal: true

require_relative "bundle"
require_relative "meta_graph"

module TensorFlow
  module Formats
    # What the object graph of a TensorFlow 2 SavedModel says. Objects go by their ids, and each is
    # the Hash of a SavedObject.
    class SavedObjects
      ROOT = 0
      ANONYMOUS_TABLES = Dispatch::TableHandle::ANONYMOUS_OPS.then do |ops|
        ops.merge(ops.values.to_h { |op| [op, op] }).freeze
      end
      TABLE_ATTRS = %i[key_dtype value_dtype value_shape].freeze

      # The Native::FunctionLibrary with the bodies of its functions.
      attr_reader :library

      def initialize(meta_graph)
        @nodes, @functions = meta_graph.object_graph.values_at(:nodes, :concrete_functions)
        @library = Native::FunctionLibrary.new(meta_graph.graph_def)
      end

      def [](id) = @nodes.fetch(id) { damaged!("there is no object #{id}") }

      # Of all objects of a kind, such as `:variable`.
      def ids(kind) = @nodes.each_index.select { |id| @nodes[id][kind] }

      # Their ids by name.
      def children(id) = self[id][:children].to_h { |child| child.values_at(:local_name, :node_id) }

      # The Hash of a SavedConcreteFunction.
      def concrete(name) = @functions.fetch(name) { damaged!("there is no function #{name}") }

      # The names of the concrete functions that an object stands for.
      def function_names(id)
        node = self[id]
        node.dig(:function, :concrete_functions) ||
          [node.dig(:bare_concrete_function, :concrete_function_name)].compact
      end

      # The name of the function in a child, such as a table's "_initialize", or nil.
      def function_in(id, child) = children(id)[child]&.then { |own| function_names(own).first }

      # The root's functions that were traced, by name. The root may be a function itself.
      def root_functions
        {"__call__" => ROOT, **children(ROOT)}.reject { |_, id| function_names(id).empty? }
      end

      # The object of each signature, by its name.
      def signatures = children(ROOT)["signatures"]&.then { |id| children(id) } || {}

      # The variables in one of the lists that Keras gives the root, or nil without that list.
      def listed_variables(name)
        list = children(ROOT)[name]
        ids = children(list).values if list && self[list][:user_object]
        ids if ids&.all? { |id| self[id][:variable] }
      end

      # The objects that some function takes.
      def bound_ids = @functions.values.flat_map { |function| function[:bound_inputs] }.uniq

      # The id of each of an optimizer's slot variables, with what identifies it in a checkpoint.
      def slots
        @nodes.each_with_index.flat_map do |node, optimizer|
          node[:slot_variables].map { |slot| [slot[:slot_variable_node_id], [optimizer, slot]] }
        end.to_h
      end

      # The dtype and the shape of a variable.
      def variable_spec(id)
        variable = self[id][:variable]
        [Bundle::DTYPE_CODES.key(variable[:dtype]), MetaGraph.shape(variable[:shape])]
      end

      # The op and the attrs that make a resource, or nil unless it is a plain lookup table.
      def table_op(id)
        creator = function_in(id, "_create_resource")
        nodes = creator ? @library.body(creator)[:nodes] : []
        working = nodes.reject { |node| node[:op] in :Identity | :NoOp }
        op = ANONYMOUS_TABLES[working.first[:op]] if working.one?
        [op, working.first[:attrs].slice(*TABLE_ATTRS)] if op
      end

      # The ops of the functions that a restored model may run.
      def op_types
        replaced = ids(:resource).product(%w[_create_resource _destroy_resource])
        @library.op_types(@functions.keys - replaced.map { |pair| function_in(*pair) })
      end

      def damaged!(problem) = raise(DataLossError, "its object graph is damaged: #{problem}")
    end
  end
end
