# frozen_string_literal: true

require_relative "../tracking/state"
require_relative "bundle"

module TensorFlow
  module Formats
    # The map inside a checkpoint, from the names of things to the keys of their values. Node 0 is
    # the root.
    class ObjectGraph
      KEY = Bundle::GRAPH_KEY
      ATTRIBUTE = Bundle::VALUE_ATTRIBUTE
      Node = Struct.new(:children, :key)

      class << self
        # Lets each module make the variables that a save has to hold.
        def prepare(root)
          modules = Tracking::Tree.walk(root).keys.grep(Module)
          Dispatch::Scope.eagerly { modules.each { |one| Tracking::State.of(one).before_save } }
        end

        # Every tensor of the root's checkpoint, by key.
        def tensors(root) = Dispatch::Scope.eagerly { read_all(root) }

        # The same from the fields of its nodes, and from its variables by key.
        def tensors_with(nodes, variables)
          graph = Native.encode_proto(:TrackableObjectGraph, nodes:)
          {KEY => Native.convert(graph, nil), **variables.transform_values(&:read_value)}
        end

        # Of the variable that these keys lead to.
        def key(path)
          escaped = path.map { |name| name.gsub(%r{[./]}, "." => "..", "/" => ".S") }
          [*escaped, ".ATTRIBUTES", ATTRIBUTE].join("/")
        end

        # The fields of an object's node. `children` has ids by name.
        def fields(object, path, children)
          {
            children: references(children),
            attributes: attributes(object, path),
            has_checkpoint_values: {value: true}
          }
        end

        def references(children) = children.map { |name, id| {node_id: id, local_name: name} }

        private

        def read_all(root)
          families = []
          paths = Tracking::Tree.walk(root) { |object, children| families << [object, children] }
          ids = {}.compare_by_identity
          paths.each_key { |object| ids[object] = ids.size }
          nodes = families.map do |object, children|
            node(object, paths[object], children.transform_values(&ids))
          end
          variables = paths.select { |object, _| object.is_a?(Variable) }
          tensors_with(nodes, variables.to_h { |variable, path| [key(path), variable] })
        end

        def node(object, path, children)
          if object.is_a?(Module) && Tracking::State.of(object).deferred_restore
            raise FailedPreconditionError, "#{path.join("/")} has not been built since its " \
                                           "restore, so its values would be lost"
          end

          fields(object, path, children)
        end

        def attributes(object, path)
          return [] unless object.is_a?(Variable)

          [{name: ATTRIBUTE, full_name: object.name, checkpoint_key: key(path)}]
        end
      end

      def initialize(bytes)
        @nodes = Native.decode_proto(:TrackableObjectGraph, bytes)[:nodes].map do |node|
          children = node[:children].to_h { |child| [child[:local_name], child[:node_id]] }
          value = node[:attributes].find { |attribute| attribute[:name] == ATTRIBUTE }
          Node.new(children, value&.fetch(:checkpoint_key))
        end
      end

      def [](id)
        @nodes.fetch(id) { raise DataLossError, "the checkpoint's object graph is damaged" }
      end

      # The keys of all values within these nodes.
      def keys_within(ids)
        seen = {}
        stack = ids.dup
        while (id = stack.pop)
          stack.concat(self[id].children.values) unless seen.key?(id)
          seen[id] = self[id].key
        end
        seen.values.compact
      end
    end
  end
end
