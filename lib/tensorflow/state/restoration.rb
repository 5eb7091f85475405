# frozen_string_literal: true

require_relative "object_graph"

module TensorFlow
  # Matches a tree of variables to a checkpoint, and assigns only once everything has been found to fit.
  class Restoration
    OPTIONAL = "save_counter"

    # With `partial`, the checkpoint may hold more than the tree.
    def initialize(bundle, partial, graph = ObjectGraph.new(bundle))
      @bundle = bundle
      @partial = partial
      @graph = graph
      @keys = {}.compare_by_identity
      @missing = {}.compare_by_identity
      @later = []
    end

    # `except` names children that an earlier pass has restored.
    def apply(root, id = 0, path = [], except: [])
      match(root, id, path, except)
      refuse_missing
      refuse_leftovers(@graph[id].children.except(OPTIONAL, *except).values) unless @partial
      values = @keys.map { |variable, key| read(variable, key) }
      Scope.eagerly { @keys.each_key.zip(values) { |variable, value| variable.assign(value) } }
      @later.each { |entry| defer(*entry) }
    end

    private

    # Walks the tree and the checkpoint's graph side by side.
    def match(root, root_id, root_path, except)
      seen = {}.compare_by_identity
      queue = [[root, root_id, root_path]]
      until queue.empty?
        object, id, path = queue.shift
        next if seen.key?(object)

        seen[object] = true
        next match_variable(object, id, path) if object.is_a?(Variable)

        children = Tree.children(object).except(*(except if object.equal?(root)))
        @later << [object, id, path, children] if object.is_a?(Module) && object.__send__(:variables_pending?)
        queue.concat(match_children(children, id, path))
      end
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
      Tree.walk(object).each { |inner, rest| @missing[inner] = path + rest if inner.is_a?(Variable) }
    end

    # A variable that is missing under one name may have been found under another.
    def refuse_missing
      paths = @missing.reject { |variable, path| @keys.key?(variable) || path == [OPTIONAL] }.values
      mismatch!("has no value for #{paths.first(8).map { _1.join("/") }.join(", ")}") if paths.any?
    end

    def refuse_leftovers(ids)
      unused = @graph.keys_within(ids) - @keys.values - @graph.keys_within(@later.map { _1[1] })
      return if unused.empty?

      mismatch!("also holds #{unused.first(8).map { name_of(_1) }.join(", ")}; pass partial: true to leave that out")
    end

    def read(variable, key)
      value, = @bundle.read(key => variable.dtype)
      return value if value.shape == variable.shape

      mismatch!("has shape #{value.shape} for #{name_of(key)}, and the variable has #{variable.shape}")
    end

    # What already holds variables has been restored, and may have changed since.
    def defer(object, id, path, children)
      done = children.select { |_, child| holds_state?(child) }.keys
      return if @graph.keys_within(@graph[id].children.except(*done).values).empty?

      restore = -> { Restoration.new(@bundle, @partial, @graph).apply(object, id, path, except: done) }
      object.__send__(:restore_later=, restore)
    end

    def holds_state?(object) = Tree.walk(object).each_key.any? { |inner| inner.is_a?(Variable) || inner.is_a?(Module) }

    def name_of(key) = key.delete_suffix("/.ATTRIBUTES/#{ObjectGraph::ATTRIBUTE}")
    def mismatch!(problem) = raise(InvalidArgumentError, "the checkpoint #{@bundle.prefix} #{problem}")
  end
  private_constant :Restoration
end
