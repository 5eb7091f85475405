# frozen_string_literal: true

require_relative "table"

module TensorFlow
  module Dispatch
    # Tells a tuple of tensors from the rows of one tensor: Python has two kinds of list for that, and Ruby one.
    module Tuples
      # Only these first items are looked at. An odd row after them is met when the rows are converted.
      SAMPLED_ITEMS = 16
      LISTED_SHAPES = 4

      class << self
        # Tensors, in the Hashes and tuples that the value has. Keys get one order, since a function takes them flat.
        # `sliced:` says that they will be cut along their first axis.
        def tensors(value, depth = 0, sliced: false)
          Structure.check_depth(depth)
          return tuple?(value) ? tuple(value, depth, sliced) : stacked(value) if value.is_a?(Array)

          kind = Structure::Kinds.of(value)
          return Native.convert(value, nil) unless kind

          value = Structure.sorted_hash(value) if value.is_a?(Hash)
          kind.map(value) { |item| tensors(item, depth + 1, sliced:) }
        end

        # The tensors' common first dimension.
        def rows(structure)
          shapes = Structure.flatten(structure).compact.map(&:shape)
          sizes = shapes.map(&:first).uniq
          return sizes.first if sizes.size == 1 && sizes.first

          hint = "; a scalar has none" if sizes.include?(nil)
          raise InvalidArgumentError, "the first dimensions must agree, got shapes #{listed(shapes)}#{hint}"
        end

        private

        # Rows are plain values, all nested to one depth and of one kind.
        def tuple?(items)
          kinds = items.first(SAMPLED_ITEMS).map { |item| Table.kind(item) }
          kinds.uniq.size > 1 || kinds.any? { |_, leaf| leaf == :other }
        end

        def tuple(items, depth, sliced)
          Table.new(items).refuse_as_tuple(sliced:)
          items.map { |item| tensors(item, depth + 1, sliced:) }
        end

        def stacked(rows)
          Native.convert(rows, nil)
        rescue InvalidArgumentError => e
          raise InvalidArgumentError, Table.new(rows).mixture || e.message, cause: nil
        end

        def listed(shapes)
          return shapes.inspect if shapes.size <= LISTED_SHAPES

          "such as #{shapes.uniq(&:first).first(LISTED_SHAPES)} among #{shapes.size} tensors"
        end
      end
    end
  end
end
