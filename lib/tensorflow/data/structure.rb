# frozen_string_literal: true

module TensorFlow
  module Data
    # Tells a tuple of tensors from the rows of one tensor: Python has two kinds of list for that, and Ruby one.
    module Structure
      class << self
        # Tensors, in the Hashes and tuples that the value has. Keys get one order, since a function takes them flat.
        def tensors(value, depth = 0)
          Nest.flatten(value) if depth > Nest::MAX_DEPTH
          case value
          when Hash then value.sort_by { |key, _| key.to_s }.to_h.transform_values { |item| tensors(item, depth + 1) }
          when Array then tuple?(value) ? value.map { |item| tensors(item, depth + 1) } : Native.convert(value, nil)
          else Native.convert(value, nil)
          end
        end

        # The tensors' common first dimension.
        def rows(structure)
          shapes = Nest.flatten(structure).compact.map(&:shape)
          sizes = shapes.map(&:first).uniq
          return sizes.first if sizes.size == 1 && sizes.first

          raise InvalidArgumentError, "the first dimensions must agree, got shapes #{shapes}"
        end

        private

        # Rows are plain values, all nested to one depth and of one kind.
        def tuple?(items)
          kinds = items.first(16).map { |item| kind(item) }
          kinds.uniq.size > 1 || kinds.any? { |_, leaf| leaf == :other }
        end

        def kind(item)
          depth = 0
          item = item.first while item.is_a?(Array) && (depth += 1) <= Nest::MAX_DEPTH
          case item
          when Numeric, nil, Array then [depth, :number]
          when String then [depth, :string]
          when true, false then [depth, :bool]
          else [depth, :other]
          end
        end
      end
    end
    private_constant :Structure
  end
end
