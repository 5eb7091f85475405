# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Between Ruby's Arrays of uneven length and the components of a ragged tensor.
    module NestedArrays
      extend Dispatch::Support

      SHOWN_ITEMS = 3
      MAX_SHOWN_VALUES = 100

      class << self
        # The ragged rank that leaves `inner_rank` axes dense.
        def ragged_rank(rows, inner_rank)
          level = [rows]
          Dispatch::Shapes::MAX_RANK.times do |depth|
            items = level.flatten(1)
            level = items.grep(Array).uniq(&:__id__)
            return [depth - inner_rank, items.empty? ? 1 : 0].max if level.empty?
          end
          invalid!("the Array contains itself, or is nested too deep")
        end

        # The items at depth `ragged_rank`, and the splits of each level above them.
        def split(rows, ragged_rank)
          nested = Array.new(ragged_rank) do |level|
            odd = rows.grep_v(Array)
            unless odd.empty?
              invalid!("expected an Array at depth #{level + 1}, got #{brief(odd.first)}")
            end
            splits = rows.each_with_object([0]) { |row, ends| ends << (ends.last + row.size) }
            rows = rows.flatten(1)
            splits
          end
          [rows, nested]
        end

        def join(items, nested)
          nested.reverse.reduce(items) do |inner, splits|
            splits.each_cons(2).map { |start, limit| inner[start...limit] }
          end
        end

        # The text of a ragged or a dense tensor's elements. Of a large one it reads only the ends
        # of each axis.
        def excerpt(x, whole = nil)
          return ElementFormat.call(x.value, x.dtype) if x.shape.empty?

          whole = small?(x) if whole.nil?
          count = x.shape.first
          cut = !whole && count > 2 * SHOWN_ITEMS
          places = cut ? [*0...SHOWN_ITEMS, nil, *-SHOWN_ITEMS..-1] : [*0...count]
          "[#{places.map { |place| place ? excerpt(x[place], whole) : "..." }.join(", ")}]"
        end

        private

        def small?(x)
          Dispatch::Structure.flatten(x).all? do |part|
            [part.element_count, *part.shape].max <= MAX_SHOWN_VALUES
          end
        end
      end
    end
  end
end
