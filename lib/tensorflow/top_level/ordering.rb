# frozen_string_literal: true

# Sorting and searching.
module TensorFlow
  class << self
    # The numbers sorted along an axis, by default the last. `direction:` is `"ASCENDING"` or
    # `"DESCENDING"`.
    #
    # @example
    #   Tf.sort([[3, 1], [0, 2]])                  # => [[1, 3], [0, 2]]
    #   Tf.sort([2, 3, 1], direction: :descending) # => [3, 2, 1]
    def sort(values, axis: -1, direction: "ASCENDING") = sorted(values, axis, direction, :values)

    # rubocop:disable Lint/UnusedMethodArgument

    # The `:int32` indices that would sort the numbers along an axis, as `sort` does. Equal numbers
    # always keep their order, whatever `stable:` says.
    #
    # @example
    #   Tf.argsort([30, 10, 20]) # => [1, 2, 0]
    def argsort(values, axis: -1, direction: "ASCENDING", stable: false)
      sorted(values, axis, direction, :indices)
    end
    # rubocop:enable Lint/UnusedMethodArgument

    # For each of `values`, the index at which it would go into an ascending sequence: before any
    # equal elements, or after them with `side: "right"`.
    #
    # It searches along the last axis. The other axes are a batch, which both tensors must share.
    #
    # @example
    #   Tf.searchsorted([10, 20, 30], [5, 20, 35])        # => [0, 1, 3]
    #   Tf.searchsorted([10, 20, 30], [20], side: :right) # => [2]
    def searchsorted(sorted_sequence, values, side: "left", out_type: :int32)
      sequence, values = unify(sorted_sequence, values).map do |x|
        ranked(x, 1.., "each input of searchsorted")
      end
      rows = [as_rows(sequence), as_rows(values)]
      type = option(side, "side", "left", "right") == "left" ? :LowerBound : :UpperBound
      reshape(op(type, *rows, out_type:), shape_of(values))
    end

    private

    # `top_k` puts the largest first, so an ascending sort flips the values before and after it.
    def sorted(values, axis, direction, part)
      values = tensor(values)
      ascending = option(direction, "direction", "ASCENDING", "DESCENDING") == "ASCENDING"
      along_last_axis(values, axis) do |rows|
        keys = ascending ? flip_order(rows) : rows
        top = Tf::Math.top_k(keys, k: dims(rows).last)
        next top.indices if part == :indices

        ascending ? flip_order(top.values) : top.values
      end
    end

    # Inverting the bits reverses the order of integers, with no overflow at the minimum.
    def flip_order(x) = op(integer?(x) ? :Invert : :Neg, x)
  end
end
