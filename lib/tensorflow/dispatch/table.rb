# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # An Array whose items are not all alike. It may be a tuple of columns, or a table with one odd
    # row, such as a header. Taken for a tuple, a table would silently be sliced by column. This
    # class tells the two apart, and names the odd row.
    class Table
      include Support

      # As many as [x, y, weights] has. So few items are always a tuple.
      SHORT_TUPLE = 3
      # More columns than people slice together without naming them.
      LONG_SLICED_TUPLE = 16
      # More inputs than people give a model without naming them.
      LONG_TUPLE = 64
      LISTED_CELLS = 5
      TUPLE_HINT = "If the items are columns, pass them as a Hash or as tensors"
      LEAF_NAMES = {number: "numbers", string: "Strings", bool: "booleans"}.freeze

      # An item's kind is a pair: how many Arrays deep it is, and what its first leaf is.
      def self.kind(item)
        depth = 0
        while item.is_a?(Array)
          depth += 1
          break if depth > Structure::MAX_DEPTH

          item = item.first
        end
        case item
        when Numeric, nil, Array then [depth, :number]
        when String then [depth, :string]
        when true, false then [depth, :bool]
        else [depth, :other]
        end
      end

      def initialize(items)
        @items = items
      end

      # Raises if the items are no tuple, but records or rows. Warns where they could be either.
      def check_tuple(sliced:)
        return unless sliced || @items.size > LONG_TUPLE

        refuse_records if records?
        kinds = @items.map { |item| Table.kind(item) }
        invalid!("#{describe_odd_row(kinds)}. #{TUPLE_HINT}") if rows?(kinds, sliced)
        warn_of_odd_row(kinds) if sliced && one_odd_row?(kinds)
      end

      # Why the items do not make one tensor, if that is because they mix kinds of value.
      def mixture
        layouts = @items.map { |item| layout(item) }
        leaves = layouts.uniq.flatten(1).map(&:last).uniq
        return if leaves.size < 2 || leaves.include?(:other)
        return describe_odd_row(layouts) if layouts.uniq.size > 1

        names = LEAF_NAMES.values_at(*leaves).join(" and ")
        "each row mixes #{names}, but a tensor has one dtype; pass the columns as a Hash"
      end

      private

      # Hashes or Structs that hold single values, or many of them with the same keys.
      def records?
        return false if @items.any?(Structure::Composite)
        return false unless @items.all? { |item| !item.is_a?(Array) && Structure.container?(item) }

        first = Structure.entries(@items.first).to_h
        return true if first.each_value.any? { |value| scalar?(value) }

        @items.size > SHORT_TUPLE && @items.all? { |item| keys_of(item) == first.keys }
      end

      def keys_of(record) = Structure.entries(record).map(&:first)

      def refuse_records
        containers = @items.first.is_a?(Hash) ? "Hashes" : "Structs"
        invalid!("got records (an Array of #{containers}), but tensors are made from columns; " \
                 "pass one Hash of Arrays, as in {age: [30, 40]}")
      end

      def scalar?(value)
        depth, leaf = Table.kind(value)
        depth.zero? && leaf != :other
      end

      def rows?(kinds, sliced)
        usual = most_common(kinds)
        depth, leaf = usual
        return false if leaf == :other
        # Scalars cannot be sliced, but otherwise they are the fields of one record.
        return sliced && @items.all? { |item| scalar?(item) || item.is_a?(Array) } if depth.zero?
        return false if @items.size <= SHORT_TUPLE

        # Columns are longer than their number, unless there are very few samples.
        tall = @items.size >= @items[kinds.index(usual)].size
        tall && (@items.size > LONG_SLICED_TUPLE || header_first?(kinds))
      end

      def header_first?(kinds) = header?(@items.first) && kinds.drop(1).all?([1, :number])

      def one_odd_row?(kinds)
        usual = most_common(kinds)
        depth, leaf = usual
        return false if @items.size <= SHORT_TUPLE || leaf == :other

        # Items of different depth, as in [x, y, weights, ids], are seldom the rows of one table.
        kinds.count(usual) == @items.size - 1 && kinds.map(&:first).all?(depth)
      end

      # A table with few rows looks just like a tuple of columns.
      def warn_of_odd_row(kinds)
        doubt = "If they are rows, #{describe_odd_row(kinds)}"
        doubt = "If the first is a header row, drop it" if header_first?(kinds)
        warn "from_tensor_slices takes these #{@items.size} Arrays for columns. " \
             "#{doubt}. #{TUPLE_HINT}."
      end

      # The kinds of a row's cells, or only one where they are all alike.
      def layout(item)
        return [Table.kind(item)] unless item.is_a?(Array) && !item.empty?

        cells = item.map do |cell|
          depth, leaf = Table.kind(cell)
          [depth + 1, leaf]
        end
        cells.uniq.one? ? cells.first(1) : cells
      end

      # On a tie the later one wins, since a header comes first.
      def most_common(kinds)
        kind, _count = kinds.reverse.tally.max_by { |_, count| count }
        kind
      end

      def describe_odd_row(kinds)
        usual = most_common(kinds)
        odd = kinds.index { |kind| kind != usual }
        example = kinds.index(usual)
        message = "row #{odd} is #{excerpt(@items[odd])}, " \
                  "unlike row #{example}, #{excerpt(@items[example])}"
        header?(@items[odd]) ? "#{message}; if it is a header row, drop it" : message
      end

      def header?(item)
        names = item.is_a?(Array) ? item.compact : [item]
        names.any? && names.all? { |name| name.is_a?(String) || name.is_a?(Symbol) }
      end

      def excerpt(item)
        return brief(item) unless item.is_a?(Array)

        cells = item.first(LISTED_CELLS).map { |cell| brief(cell)[0, 24] }
        cells << "..." if item.size > LISTED_CELLS
        "[#{cells.join(", ")}]"
      end
    end
  end
end
