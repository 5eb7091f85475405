# frozen_string_literal: true

require_relative "../../tracking/state"

module TensorFlow
  module Formats
    class Export
      # Finds the objects of an export, and numbers them: the root with what it holds, the
      # functions, and whatever else those capture.
      class ObjectTree
        # `path` has the keys that lead to it, and `children` the ids within it by key.
        Node = Struct.new(:object, :path, :children)

        # `signature_map` is the Hash that holds the Signatures.
        attr_reader :nodes, :signature_map

        def initialize(root, signatures, tables)
          @signature_map = signatures.to_h { |signature| [signature.key, signature] }
          @tables = tables
          @nodes = []
          @ids = {}.compare_by_identity
          @frozen = {}.compare_by_identity
          top = add_node(root.is_a?(Module) ? root : Object.new, [])
          attach(top, root_children(root))
          attach_captures(top, signatures.map(&:definition) + tables.values.map(&:initializer))
        end

        def id(object) = @ids.fetch(object)

        # Whether a module lists it as not trainable, as a frozen Keras layer does.
        def frozen_variable?(variable) = @frozen.key?(variable)

        private

        def add_node(object, path)
          @ids[object] = @nodes.size
          Node.new(object, path, {}).tap { |node| @nodes << node }
        end

        # Breadth first, so that each path is the shortest.
        def attach(parent, children)
          queue = [[parent, children]]
          queue.each do |node, inner|
            inner.each do |key, child|
              queue << [add_node(child, [*node.path, key]), children_of(child)] unless @ids[child]
              node.children[key] = id(child)
            end
          end
        end

        # Python saves a loaded model again only if its root leads to each resource. The two lists
        # have Keras's names. A constant needs no parent.
        def attach_captures(top, definitions)
          captures = definitions.flat_map(&:captures).uniq(&:__id__)
          lists = {"_all_variables" => captures.grep(Variable), "_misc_assets" => @tables.keys}
          lists.each do |key, list|
            key = "_#{key}" while top.children.key?(key)
            attach(top, key => list) unless list.empty?
          end
          captures.grep(Tensor) { |constant| add_node(constant, []) }
        end

        # The root may be any object.
        def root_children(root)
          own = held_by(root.is_a?(Module) ? Tracking::State.of(root) : Tracking::State.new(root))
          default = @signature_map.values.first if @signature_map.one?
          default ||= @signature_map["serving_default"]
          methods = {"serve" => @signature_map["serve"] || default, "__call__" => default}
          endpoints = methods.compact.except(*own.keys).transform_values(&:endpoint)
          Tracking::Tree.merge(own.merge(endpoints), "signatures" => @signature_map)
        end

        def children_of(object)
          case object
          when Module then held_by(Tracking::State.of(object))
          when Dispatch::TableHandle then @tables.fetch(object).functions
          else kept(Tracking::Tree.entries(object))
          end
        end

        def held_by(state)
          children = state.exported_children
          frozen = children["non_trainable_variables"]
          frozen.each { |variable| @frozen[variable] = true } if frozen.is_a?(Array)
          kept(children)
        end

        # The format's names are UTF-8. A variable under any other key still goes if a signature
        # captures it.
        def kept(pairs)
          named = pairs.select { |key, value| value.is_a?(Signature) || utf8?(key.to_s) }
          named.to_h { |key, value| [key.to_s, exported(value)] }.compact
        end

        def utf8?(key) = key.encoding == Encoding::UTF_8 ? key.valid_encoding? : key.ascii_only?

        # What stands for a value in the export, or nil. Only functions that are signatures go, as
        # any other may never have been meant to.
        def exported(value)
          case value
          when Signature, Dispatch::TableHandle then value
          when Function, ConcreteFunction then signature_of(value)&.endpoint
          else value if [].eql?(value) || Tracking::Tree.holds_state?(value)
          end
        end

        def signature_of(function) = @signature_map.values.find { _1.function.equal?(function) }
      end
    end
  end
end
