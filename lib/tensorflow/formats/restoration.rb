# frozen_string_literal: true

require_relative "object_graph"
require_relative "omissions"

module TensorFlow
  module Formats
    # Matches a tree of variables to a checkpoint, and assigns only once everything fits.
    class Restoration
      # A checkpoint may have this key or lack it.
      OPTIONAL = "save_counter"
      LISTED_KEYS = 8
      # What was read of one save. Later passes use only this, so the files may change or go.
      Contents = Struct.new(:prefix, :graph, :omissions, :tensors)
      # A module's deferred restore. It holds only that module's tensors, so that the others can be
      # freed. `done` has the keys of the children that are restored already.
      Later = Struct.new(:contents, :partial, :object, :id, :path, :done) do
        def call = Restoration.new(contents, partial).apply(object, id, path, except: done)
      end

      # Reads all that a restore of the root takes, at once or when its modules are built.
      def self.read(bundle, root, partial)
        bundle.reading do |read|
          stored_graph = read.call(ObjectGraph::KEY => :string).fetch(ObjectGraph::KEY)
          graph = ObjectGraph.new(stored_graph.value.to_s)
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
        @keys = {}.compare_by_identity # Each variable's key in the checkpoint.
        @matched = {}.compare_by_identity # The path of each thing that the checkpoint has.
        @missing = {}.compare_by_identity # The path of each thing that it lacks.
        @pending = [] # The modules whose variables do not exist yet, as arguments of `defer`.
      end

      # By key; nil for the values whose variables do not exist yet.
      def dtypes_for(root)
        plan(root, 0, [], [])
        known = @keys.to_h { |variable, key| [key, variable.dtype] }
        deferred_keys.to_h { |key| [key, nil] }.merge(known)
      end

      # Runs as Exclusive work. `except` names children that an earlier pass has restored.
      def apply(root, id = 0, path = [], except: [])
        plan(root, id, path, except)
        wanted = @keys.reject { |variable, _| @omitted.key?(variable) }
        pairs = wanted.map { |variable, key| [variable, value_for(variable, key)] }
        @contents.omissions.announce(@omitted.values)
        Dispatch::Scope.eagerly { pairs.each { |variable, value| variable.assign(value) } }
        @matched.keys.grep(Module) { |object| Tracking::State.of(object).deferred_restore = nil }
        @pending.each { |entry| defer(*entry) }
      end

      private

      def plan(root, id, path, except)
        match(root, id, path, except)
        excuse_missing
        refuse_missing
        refuse_leftovers(ids_left(id, [OPTIONAL, *except])) unless @partial
      end

      def deferred_keys
        ids = @pending.flat_map { |_object, id, _path, done| ids_left(id, done) }
        @graph.keys_within(ids)
      end

      def ids_left(id, done) = @graph[id].children.except(*done).values

      # Walks the tree and the checkpoint's graph side by side.
      def match(root, root_id, root_path, except)
        queue = [[root, root_id, root_path]]
        until queue.empty?
          object, id, path = queue.shift
          next if @matched.key?(object)

          @matched[object] = path
          next match_variable(object, id, path) if object.is_a?(Variable)

          restored = object.equal?(root) ? except : []
          children = children_to_restore(object, id, path, restored)
          queue.concat(match_children(children, id, path))
        end
      end

      # Also notes a module that has more to come. What it holds already is restored in this pass.
      def children_to_restore(object, id, path, restored)
        pending = pending?(object) # Asked first, since another thread may be building it.
        children = Tracking::Tree.children(object).except(*restored)
        return children unless pending

        present = children.select { |_, child| Tracking::Tree.holds_state?(child) }
        @pending << [object, id, path, restored + present.keys]
        children
      end

      def match_variable(variable, id, path)
        key = @graph[id].key
        if key
          @keys[variable] = key
        else
          @missing[variable] = path
        end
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

      # What is missing under one name may have been found under another, or never have been saved.
      def excuse_missing
        @missing.reject! { |object, path| found?(object) || path == [OPTIONAL] }
        omitted = @contents.omissions.among(@missing.keys, @matched)
        @omitted = @matched.merge(@missing).slice(*omitted)
      end

      def found?(object) = object.is_a?(Variable) ? @keys.key?(object) : @matched.key?(object)

      def refuse_missing
        lacking = @missing.select { |object, _| object.is_a?(Variable) && !@omitted.key?(object) }
        return if lacking.empty?

        names = lacking.values.first(LISTED_KEYS).map { |path| path.join("/") }
        mismatch!("has no value for #{names.join(", ")}")
      end

      def refuse_leftovers(ids)
        unused = @graph.keys_within(ids) - @keys.values - deferred_keys
        return if unused.empty?

        names = unused.first(LISTED_KEYS).map { |key| name_of(key) }
        mismatch!("also holds #{names.join(", ")}; pass partial: true to leave that out")
      end

      def value_for(variable, key)
        name = name_of(key)
        value = @contents.tensors.fetch(key) do
          raise AbortedError,
                "#{name} was added while #{@contents.prefix} was being read; restore it again"
        end
        %i[dtype shape].each do |trait|
          stored, own = [value, variable].map(&trait)
          next if stored == own

          mismatch!("has #{trait} #{stored} for #{name}, and the variable has #{own}")
        end
        value
      end

      def defer(object, id, path, done)
        keys = @graph.keys_within(ids_left(id, done))
        return if keys.empty?

        rest = @contents.dup
        rest.tensors = @contents.tensors.slice(*keys)
        state = Tracking::State.of(object)
        state.deferred_restore = Later.new(rest, @partial, object, id, path, done)
        # Another thread may have built it meanwhile.
        state.variables_made unless state.variables_pending?
      end

      def pending?(object) = object.is_a?(Module) && Tracking::State.of(object).variables_pending?
      def name_of(key) = key.delete_suffix("/.ATTRIBUTES/#{ObjectGraph::ATTRIBUTE}")

      def mismatch!(problem)
        raise InvalidArgumentError, "the checkpoint #{@contents.prefix} #{problem}"
      end
    end
  end
end
