# frozen_string_literal: true

require_relative "object_graph"
require_relative "omissions"

module TensorFlow
  module Formats
    # Matches a tree of variables to a checkpoint, and assigns only once everything has been found to fit.
    class Restoration
      OPTIONAL = "save_counter"
      # What was read of one save. Later passes use only this, so the files may change or go.
      Contents = Struct.new(:prefix, :graph, :omissions, :tensors)
      # A module's `restore_later`. It holds only that module's tensors, so that the others can be freed.
      Later = Struct.new(:contents, :partial, :object, :id, :path, :done) do
        def call = Restoration.new(contents, partial).apply(object, id, path, except: done)
      end

      # Reads all that a restore of the root takes, at once or when its modules are built.
      def self.read(bundle, root, partial)
        bundle.reading do |read|
          graph = ObjectGraph.new(read.call(ObjectGraph::KEY => :string).fetch(ObjectGraph::KEY).value.to_s)
          contents = Contents.new(bundle.prefix, graph, Omissions.new(bundle.prefix))
          contents.tensors = read.call(new(contents, partial).dtypes_for(root))
          contents
        end
      end

      # With `partial`, the checkpoint may hold more than the tree.
      def initialize(contents, partial)
        @contents = contents
        @partial = partial
        @graph = contents.graph
        @keys = {}.compare_by_identity
        @missing = {}.compare_by_identity
        @paths = {}.compare_by_identity
        @modules = []
        @later = []
      end

      # By key; nil for the values whose variables do not exist yet.
      def dtypes_for(root)
        plan(root, 0, [], [])
        deferred_keys.to_h { |key| [key, nil] }.merge(@keys.to_h { |variable, key| [key, variable.dtype] })
      end

      # Runs as Exclusive work. `except` names children that an earlier pass has restored.
      def apply(root, id = 0, path = [], except: [])
        plan(root, id, path, except)
        keys = @keys.reject { |variable, _| @omitted.key?(variable) }
        values = keys.map { |variable, key| value_for(variable, key) }
        @contents.omissions.announce(@omitted.values)
        Dispatch::Scope.eagerly { keys.each_key.zip(values) { |variable, value| variable.assign(value) } }
        @modules.each { |object| object.__send__(:restore_later=, nil) }
        @later.each { |entry| defer(*entry) }
      end

      private

      def plan(root, id, path, except)
        match(root, id, path, except)
        settle_missing
        refuse_missing
        refuse_leftovers(@graph[id].children.except(OPTIONAL, *except).values) unless @partial
      end

      def deferred_keys = @graph.keys_within(@later.flat_map { |_, id, _, done| ids_left(id, done) })
      def ids_left(id, done) = @graph[id].children.except(*done).values

      # Walks the tree and the checkpoint's graph side by side.
      def match(root, root_id, root_path, except)
        queue = [[root, root_id, root_path]]
        until queue.empty?
          object, id, path = queue.shift
          next if @paths.key?(object)

          @paths[object] = path
          next match_variable(object, id, path) if object.is_a?(Variable)

          restored = object.equal?(root) ? except : []
          queue.concat(match_children(children_to_restore(object, id, path, restored), id, path))
        end
      end

      # Also notes a module that has more to come. What already holds variables is restored in this pass.
      def children_to_restore(object, id, path, restored)
        pending = pending?(object)
        children = Tracking::Tree.children(object).except(*restored)
        @modules << object if object.is_a?(Module)
        @later << [object, id, path, restored + children.select { |_, child| holds_state?(child) }.keys] if pending
        children
      end

      def match_variable(variable, id, path)
        key = @graph[id].key
        key ? @keys[variable] = key : @missing[variable] = path
      end

      # The object, node and path of each child that the checkpoint has.
      def match_children(children, id, path)
        ids = @graph[id].children
        children.except(*ids.keys).each { |name, child| note_missing(child, [*path, name]) }
        children.filter_map { |name, child| [child, ids[name], [*path, name]] if ids.key?(name) }
      end

      def note_missing(object, path)
        Tracking::Tree.walk(object).each do |inner, rest|
          @missing[inner] = path + rest if inner.is_a?(Variable) || pending?(inner)
        end
      end

      # What is missing under one name may have been found under another.
      def settle_missing
        @missing.reject! { |object, path| @keys.key?(object) || @modules.include?(object) || path == [OPTIONAL] }
        omitted = @contents.omissions.among(@missing.keys, @modules)
        @omitted = @paths.merge(@missing).slice(*omitted)
      end

      def refuse_missing
        paths = @missing.select { |object, _| object.is_a?(Variable) && !@omitted.key?(object) }.values
        mismatch!("has no value for #{paths.first(8).map { _1.join("/") }.join(", ")}") if paths.any?
      end

      def refuse_leftovers(ids)
        unused = @graph.keys_within(ids) - @keys.values - deferred_keys
        return if unused.empty?

        mismatch!("also holds #{unused.first(8).map { name_of(_1) }.join(", ")}; pass partial: true to leave that out")
      end

      def value_for(variable, key)
        value = @contents.tensors.fetch(key) do
          raise AbortedError, "#{name_of(key)} was added while #{@contents.prefix} was being read; restore it again"
        end
        %i[dtype shape].each do |trait|
          stored, own = [value, variable].map(&trait)
          mismatch!("has #{trait} #{stored} for #{name_of(key)}, and the variable has #{own}") unless stored == own
        end
        value
      end

      def defer(object, id, path, done)
        keys = @graph.keys_within(ids_left(id, done))
        return if keys.empty?

        rest = Contents.new(@contents.prefix, @graph, @contents.omissions, @contents.tensors.slice(*keys))
        object.__send__(:restore_later=, Later.new(rest, @partial, object, id, path, done))
        # Another thread may have built it meanwhile.
        object.__send__(:variables_made) unless pending?(object)
      end

      def pending?(object) = object.is_a?(Module) && object.__send__(:variables_pending?)
      def holds_state?(object) = Tracking::Tree.walk(object).each_key.any? { |inner| inner.is_a?(Variable) || inner.is_a?(Module) }

      def name_of(key) = key.delete_suffix("/.ATTRIBUTES/#{ObjectGraph::ATTRIBUTE}")
      def mismatch!(problem) = raise(InvalidArgumentError, "the checkpoint #{@contents.prefix} #{problem}")
    end
  end
end
