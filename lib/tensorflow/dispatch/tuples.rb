# frozen_string_literal: true

require_relative "table"

module TensorFlow
  module Dispatch
    # Tells a tuple of tensors from the rows of one tensor. Python has tuples and lists for that,
    # and Ruby has only Arrays.
    module Tuples
      # Only so many items are looked at. An odd row after them is found by the conversion.
      SAMPLED_ITEMS = 16
      LISTED_SHAPES = 4

      class << self
        # The value with tensors for its leaves. `sliced:` says that they will be cut along their
        # first axis. A ragged or a sparse tensor is refused, unless `composites:` lets it pass.
        #
        # Keys are sorted, since a function takes the leaves as one flat list. Every container is
        # new, since the caller may go on to change its own.
        def tensors(value, depth = 0, sliced: false, composites: false)
          Structure.check_depth(depth)
          return from_array(value, depth, sliced, composites) if value.is_a?(Array)

          kind = Structure::Kinds.of(value)
          return Native.convert(value, nil) unless kind
          return composites ? value : Native.convert(value, nil) if Composites.composite?(value)

          value = Structure.sorted_hash(value) if value.is_a?(Hash)
          kind.rebuild(value) { |item| tensors(item, depth + 1, sliced:, composites:) }
        end

        # The tensors' common first dimension.
        def rows(structure)
          shapes = Structure.flatten(structure).compact.map(&:shape)
          sizes = shapes.map(&:first).uniq
          return sizes.first if sizes.size == 1 && sizes.first

          hint = "; a scalar has none" if sizes.include?(nil)
          raise InvalidArgumentError,
                "the first dimensions must agree, got shapes #{listed(shapes)}#{hint}"
        end

        private

        # Rows are plain values, all nested to one depth and of one kind.
        def tuple?(items)
          kinds = items.first(SAMPLED_ITEMS).map { |item| Table.kind(item) }
          kinds.uniq.size > 1 || kinds.any? { |_, leaf| leaf == :other }
        end

        def from_array(items, depth, sliced, composites)
          return one_tensor(items) unless tuple?(items)

          Table.new(items).check_tuple(sliced:)
          items.map { |item| tensors(item, depth + 1, sliced:, composites:) }
        end

        def one_tensor(rows)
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
