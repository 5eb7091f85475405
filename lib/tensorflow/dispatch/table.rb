# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # An Array whose items are not all alike. It finds the odd one, and tells a table with a header from a tuple of
    # columns: taken for a tuple, a table would be sliced along its other side.
    class Table
      include Support

      # As many as [x, y, weights] has. So few items are always a tuple.
      SHORT_TUPLE = 3
      # More columns than people slice together, and more inputs than they give a model, without naming them.
      LONG_SLICED_TUPLE = 16
      LONG_TUPLE = 64
      LISTED_CELLS = 5
      TUPLE_HINT = "If the items are columns, pass them as a Hash or as tensors"
      VALUES = {number: "numbers", string: "Strings", bool: "booleans"}.freeze

      # How deep a value is nested, and what its first leaf is.
      def self.kind(item)
        depth = 0
        item = item.first while item.is_a?(Array) && (depth += 1) <= Structure::MAX_DEPTH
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

      # Raises if the items are records, or rows with an odd one among them.
      def refuse_as_tuple(sliced:)
        return unless sliced || @items.size > LONG_TUPLE

        if records?
          invalid!("got records (an Array of Hashes), but tensors are made from columns; " \
                   "pass one Hash of Arrays, as in {age: [30, 40]}")
        end
        kinds = @items.map { |item| Table.kind(item) }
        invalid!("#{odd_item(kinds)}. #{TUPLE_HINT}") if rows?(kinds, sliced)

        warn_of_odd_row(kinds) if sliced
      end

      # Why the items do not make one tensor, if that is because they mix kinds of value.
      def mixture
        layouts = @items.map { |item| layout(item) }
        leaves = layouts.uniq.flatten(1).map(&:last).uniq
        return if leaves.size < 2 || leaves.include?(:other)
        return odd_item(layouts) if layouts.uniq.size > 1

        "each row mixes #{VALUES.values_at(*leaves).join(" and ")}, but a tensor has one dtype; " \
          "pass the columns as a Hash"
      end

      private

      def records?
        return false unless @items.all?(Hash)

        keys = @items.first.keys
        flat = @items.first.each_value.any? { |value| scalar?(value) }
        flat || (@items.size > SHORT_TUPLE && @items.all? { |item| item.keys == keys })
      end

      def scalar?(value)
        depth, leaf = Table.kind(value)
        depth.zero? && leaf != :other
      end

      def rows?(kinds, sliced)
        usual, = most_common(kinds)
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

      # A table with few rows looks just like a tuple of columns.
      def warn_of_odd_row(kinds)
        (depth, leaf), count = most_common(kinds)
        return unless @items.size > SHORT_TUPLE && count == @items.size - 1 && leaf != :other
        # Items of different depth, as in [x, y, weights, ids], are seldom the rows of one table.
        return unless kinds.all? { |own_depth, _| own_depth == depth }

        doubt = header_first?(kinds) ? "If the first is a header row, drop it" : "If they are rows, #{odd_item(kinds)}"
        warn "from_tensor_slices takes these #{@items.size} Arrays for columns. #{doubt}. #{TUPLE_HINT}."
      end

      # The kinds of a row's cells, or only one where they are all alike.
      def layout(item)
        return [Table.kind(item)] unless item.is_a?(Array) && !item.empty?

        cells = item.map { |cell| Table.kind(cell) }.map { |depth, leaf| [depth + 1, leaf] }
        cells.uniq.one? ? cells.first(1) : cells
      end

      # On a tie the later one wins, since a header comes first.
      def most_common(kinds) = kinds.reverse.tally.max_by { |_, count| count }

      def odd_item(kinds)
        usual, = most_common(kinds)
        odd = kinds.index { |kind| kind != usual }
        example = kinds.index(usual)
        message = "row #{odd} is #{excerpt(@items[odd])}, unlike row #{example}, #{excerpt(@items[example])}"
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
