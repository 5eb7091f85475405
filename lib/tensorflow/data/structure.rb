# frozen_string_literal: true

require_relative "table"

module TensorFlow
  module Data
    # Tells a tuple of tensors from the rows of one tensor: Python has two kinds of list for that, and Ruby one.
    module Structure
      # Only these first items are looked at. An odd row after them is met when the rows are converted.
      SAMPLED_ITEMS = 16
      LISTED_SHAPES = 4

      class << self
        # Tensors, in the Hashes and tuples that the value has. Keys get one order, since a function takes them flat.
        # `sliced:` says that they will be cut along their first axis.
        def tensors(value, depth = 0, sliced: false)
          Nest.flatten(value) if depth > Nest::MAX_DEPTH
          case value
          when Hash
            sorted = value.sort_by { |key, _| key.to_s }.to_h
            sorted.transform_values { |item| tensors(item, depth + 1, sliced:) }
          when Array then tuple?(value) ? tuple(value, depth, sliced) : stacked(value)
          else Native.convert(value, nil)
          end
        end

        # The tensors' common first dimension.
        def rows(structure)
          shapes = Nest.flatten(structure).compact.map(&:shape)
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
    private_constant :Structure
  end
end
