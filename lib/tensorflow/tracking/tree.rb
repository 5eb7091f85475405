# frozen_string_literal: true

module TensorFlow
  module Tracking
    # Walks what modules hold. It meets each thing once and does not recurse, since modules may
    # refer to each other and may be nested deeply.
    #
    # Dispatch::Structure says what a container is and how to read it. A tree also looks into a
    # Struct that holds only modules, and into a Set.
    module Tree
      # Reads a Set as the Array of its items.
      module Sets
        def self.keys(set) = (0...set.size).to_a
        def self.values(set) = set.to_a
      end

      class << self
        # Each thing within the root, with the keys that lead to it by the shortest way. Yields each
        # with its children.
        def walk(root)
          paths = {}.compare_by_identity
          paths[root] = []
          queue = [root]
          while (object = queue.shift)
            inner = children(object)
            yield object, inner if block_given?
            inner.each do |key, child|
              next if paths.key?(child)

              paths[child] = [*paths[object], key]
              queue << child
            end
          end
          paths
        end

        # What a checkpoint has a node for directly inside the object, by key.
        def children(object)
          pairs = object.is_a?(Module) ? State.of(object).children : entries(object)
          named = pairs.filter_map { |key, child| [key.to_s, child] if node?(child) }
          found = named.to_h
          found.size < named.size ? with_hidden(named) : found
        end

        # What a Hash holds under a key that reads like another, as `1` does like `"1"`.
        def hidden_in(hash) = children(hash).except(*hash.keys.map(&:to_s)).values

        # Whether a checkpoint has a node for it.
        def node?(object) = plain_node?(object) || (container?(object) && holds_state?(object))

        def container?(object) = !kind_of(object).nil?

        # What a container holds directly, as pairs of a key and a value.
        def entries(object)
          kind = kind_of(object)
          kind ? kind.keys(object).zip(kind.values(object)) : []
        end

        # Whether it is a variable or a module, or a container with one somewhere inside.
        def holds_state?(object) = state_in([object]).any?

        # The variables and modules among the values and in their containers, in order. It does not
        # look into modules.
        def state_in(values)
          found = []
          each_within(values) { |object| found << object if object in Variable | Module }
          found
        end

        # The containers among the values, and those within them.
        def containers_in(values)
          found = []
          each_within(values) { |object| found << object if container?(object) }
          found
        end

        # The outermost containers that are neither Arrays nor Hashes.
        def records_in(values)
          plain = ->(object) { object in Array | Hash }
          found = []
          each_within(values, enter: plain) do |object|
            found << object if container?(object) && !plain.call(object)
          end
          found
        end

        # Two Hashes of children as one. The second wins a key. Where that would hide a variable or
        # a module of the first, it gets its key with an "@" in front.
        def merge(first, second)
          hidden = first.select do |key, value|
            second.key?(key) && !value.equal?(second[key]) && holds_state?(value)
          end
          first.merge(second, hidden.transform_keys { |key| "@#{key}" })
        end

        # Ruby 3.2 to 3.4 autoload Set, which fails in a `trap` handler.
        def set?(object) = !Object.autoload?(:Set) && defined?(::Set) && object.is_a?(::Set)

        private

        def plain_node?(object) = (object in Variable | Module | Array | Hash)

        # As in `merge`, the last wins a name, and each that it would hide gets an "@" in front.
        # A Struct or a Set gives way, since version 1 of the gem saved the other under that name.
        def with_hidden(named)
          plain = named.select { |_, child| plain_node?(child) }
          winners = (named + plain).to_h
          named.each_with_object(winners) do |(name, child), all|
            next if child.equal?(all[name]) || !holds_state?(child)

            name = "@#{name}" while all.key?(name)
            all[name] = child
          end
        end

        def kind_of(object)
          case object
          when Array, Hash then Dispatch::Structure::Kinds.of(object)
          when Variable, Module, Numeric, String, nil then nil
          else other_kind(object)
          end
        end

        def other_kind(object)
          kinds = Dispatch::Structure::Kinds
          kinds.record_kind(object) || kinds.of(object) || (Sets if set?(object))
        end

        # Depth first. It goes into each container once, or only into those that `enter` accepts.
        def each_within(values, enter: nil)
          entered = nil
          stack = values.reverse
          until stack.empty?
            object = stack.pop
            kind = kind_of(object)
            next if kind && entered&.key?(object)

            yield object
            next unless kind

            (entered ||= {}.compare_by_identity)[object] = true
            stack.concat(kind.values(object).reverse) if enter.nil? || enter.call(object)
          end
        end
      end
    end
  end
end
