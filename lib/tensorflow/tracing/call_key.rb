# frozen_string_literal: true

module TensorFlow
  module Tracing
    # What decides whether two calls of a Function share a trace: the arguments, with a Slot in
    # place of each tensor.
    module CallKey
      # Hashes are equal in any order, so a slot also has its tensor's position among the inputs.
      Slot = Struct.new(:dtype, :shape, :position) { include Dispatch::Structure::TensorLike }

      class << self
        # The key for a structure of arguments. Its tensors are added to `inputs`.
        def of(structure, inputs)
          Dispatch::Composites.map(structure) do |leaf|
            leaf = Native.convert(leaf, nil) if Dispatch::NumoBridge.array?(leaf)
            case leaf
            when Tensor, TensorSpec
              inputs << leaf
              Slot.new(leaf.dtype, leaf.shape, inputs.size)
            when String then -leaf # a frozen copy, which the caller cannot change later
            when Dispatch::Structure::Composite then of_composite(leaf, inputs)
            else leaf
            end
          end
        end

        def of_keywords(keywords, inputs) = of(Dispatch::Structure.sorted_hash(keywords), inputs)

        def slots(key) = Dispatch::Structure.flatten(key).grep(Slot)

        # The arguments again, with these tensors in the slots.
        def fill(key, tensors)
          remaining = tensors.dup
          Dispatch::Structure.map(key) { |leaf| leaf.is_a?(Slot) ? remaining.shift : leaf }
        end

        # The key with the block's shape for each tensor. That gets the tensor's own shape, and
        # those of the same rank that the earlier keys have in its place.
        def relax(key, earlier_keys, &)
          earlier = earlier_keys.filter_map { |other| Dispatch::Structure.flatten_like(key, other) }
          leaves = Dispatch::Structure.flatten(key).map.with_index do |leaf, index|
            next leaf unless leaf.is_a?(Slot)

            relax_slot(leaf, earlier.map { |others| others[index] }.grep(Slot), &)
          end
          widen(Dispatch::Structure.pack(key, leaves), earlier_keys)
        end

        private

        # The slots follow its spec, which leaves open how many values it holds.
        def of_composite(composite, inputs)
          spec = composite.type_spec
          slots = composite.components.zip(spec.components).map do |component, wanted|
            inputs << component
            Slot.new(wanted.dtype, wanted.shape, inputs.size)
          end
          spec.with_components(slots)
        end

        def widen(key, earlier_keys)
          return key unless Dispatch::Composites.any?(key)

          earlier_keys.reduce(key) { |wider, other| Dispatch::Composites.widen(wider, other) }
        end

        def relax_slot(slot, others)
          same_rank = others.map(&:shape).select { |shape| shape&.size == slot.shape&.size }
          Slot.new(slot.dtype, yield(slot.shape, same_rank), slot.position)
        end
      end
    end
  end
end
