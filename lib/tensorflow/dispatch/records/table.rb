# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Records
      # Some records, read a column at a time. Names are Strings, and keys may be Symbols too.
      class Table
        # The place of its first record among all, from 0.
        attr_reader :first

        # `all:` has the records that these are a part of.
        def initialize(rows, first, all: rows, partial: false)
          @rows = rows
          @first = first
          @all = all
          @partial = partial
        end

        def size = @rows.size
        def names = @rows.flat_map(&:keys).uniq.map(&:to_s).uniq

        def name?(name)
          symbol = name.to_sym
          @all.any? { |row| row.key?(symbol) || row.key?(name) }
        end

        # Refuses a name that no record has, which is most often misspelt. Partial records may lack
        # it, as long as they have no other key that could have been meant.
        def require_names(wanted)
          absent = wanted.find { |name| !name?(name) } if first.zero?
          return if absent.nil? || (@partial && (names - wanted).empty?)

          raise InvalidArgumentError, "no record has #{absent.inspect}; record 0 has " \
                                      "#{@rows.first.keys.join(", ")[0, 300]}"
        end

        # As the records have them.
        def values(name)
          symbol = name.to_sym
          @rows.map { |row| row.key?(symbol) ? row.fetch(symbol) : row.fetch(name, nil) }
        end

        # The plain values for a batch that fits a named spec.
        def column(spec)
          name = spec.name
          shape = spec.shape
          return converted(name, spec.dtype) if shape&.size == 1
          return converted(name, spec.dtype) { bare(_1) }.zip if shape&.size == 2 && shape[1] == 1
          raise InvalidArgumentError, "#{name} is a scalar, and not a batch" if shape == []

          lists(spec)
        end

        # One plain value of this dtype for each record. A block may change each value first.
        def converted(name, dtype)
          place = -1
          values(name).map do |value|
            place += 1
            result = Values.convert(block_given? ? yield(value) : value, dtype)
            result.nil? ? refuse(name, place, value, Values.wanted(dtype)) : result
          end
        end

        def refuse(name, place, value, wanted)
          raise InvalidArgumentError,
                "#{name} of record #{first + place} must be #{wanted}, got #{Values.show(value)}"
        end

        private

        def bare(value) = value.is_a?(Array) && value.size == 1 ? value.first : value

        def lists(spec)
          values(spec.name).each_with_index.map do |value, place|
            value = value.value if value.is_a?(Tensor)
            length = spec.shape&.[](1)
            fits = spec.shape.nil? || (value.is_a?(Array) && value.size == (length || value.size))
            refuse(spec.name, place, value, "an Array of #{length || "some"} values") unless fits
            Structure.map(value) do |leaf|
              result = Values.convert(leaf, spec.dtype)
              result.nil? ? refuse(spec.name, place, leaf, Values.wanted(spec.dtype)) : result
            end
          end
        end
      end
    end
  end
end
