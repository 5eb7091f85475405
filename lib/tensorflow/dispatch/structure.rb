# frozen_string_literal: true

require_relative "structure/kinds"

module TensorFlow
  module Dispatch
    # Nested containers: Arrays, Hashes, Structs that hold tensors, and composites. Anything else is
    # a leaf. Everything that takes tensors in a structure walks it here, so a new kind of container
    # is added in Kinds.
    module Structure
      MAX_DEPTH = 64

      # A leaf with a dtype and a shape: a tensor, a variable, or what stands in for one.
      module TensorLike
      end

      # A ragged or a sparse tensor, or the spec of one: a container of its `components`, which are
      # dense tensors or their specs. It also has its `type_spec`, and `with_components(parts)`,
      # which gives a value for tensors and a spec for specs.
      module Composite
        # @api private
        # The other's components if it is of the same kind, as a value or as a spec.
        def components_of(other)
          return unless other.is_a?(Composite) && other.type_spec.instance_of?(type_spec.class)

          other.components if other.components.size == components.size
        end
      end

      class << self
        def container?(object) = !Kinds.of(object).nil?

        # What a container holds directly, as pairs of a key and a value. A leaf holds nothing.
        def entries(object)
          kind = Kinds.of(object)
          kind ? kind.keys(object).zip(kind.values(object)) : []
        end

        # The same structure, with each leaf replaced by the block's result.
        def map(structure, depth = 0, &)
          check_depth(depth)
          kind = Kinds.of(structure)
          return yield structure unless kind

          kind.map(structure) { |item| map(item, depth + 1, &) }
        end

        # As `map`, but the block gets each Struct whole.
        def map_outside_records(structure, depth = 0, &)
          check_depth(depth)
          kind = Kinds.of(structure)
          return yield structure if kind.nil? || kind.is_a?(Kinds::Records)

          kind.map(structure) { |item| map_outside_records(item, depth + 1, &) }
        end

        # The same leaves in new containers, which the caller may change.
        def copy(structure)
          kind = Kinds.of(structure)
          kind ? kind.rebuild(structure) { |item| copy(item) } : structure
        end

        # The leaves, with those of a Hash in the order of its keys.
        def flatten(structure, leaves = [], depth = 0)
          check_depth(depth)
          kind = Kinds.of(structure)
          return leaves << structure unless kind

          kind.values(structure).each { |item| flatten(item, leaves, depth + 1) }
          leaves
        end

        # The structure again, with its leaves replaced in order.
        def pack(structure, leaves)
          index = -1
          map(structure) { leaves[index += 1] }
        end

        # The leaves of `structure` in the order of `model`'s, or nil if they are not built alike.
        def flatten_like(model, structure)
          kind = Kinds.of(model)
          return [structure] unless kind

          counterparts = kind.values_like(model, structure)
          return unless counterparts

          parts = kind.values(model).zip(counterparts).map { |pair| flatten_like(*pair) }
          parts.flatten(1) if parts.all?
        end

        # The same structure with each Hash sorted by its keys' names, which is Python's order.
        def sorted(structure, depth = 0)
          check_depth(depth)
          kind = Kinds.of(structure)
          return structure unless kind

          structure = sorted_hash(structure) if structure.is_a?(Hash)
          kind.map(structure) { |item| sorted(item, depth + 1) }
        end

        # As `sorted`, for one Hash and not for what it holds.
        def sorted_hash(hash) = hash.sort_by { |key, _| key.to_s }.to_h

        def check_depth(depth)
          return if depth <= MAX_DEPTH

          raise InvalidArgumentError,
                "a structure contains itself, or is nested more than #{MAX_DEPTH} deep"
        end
      end
    end
  end
end
