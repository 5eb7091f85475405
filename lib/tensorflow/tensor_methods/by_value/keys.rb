# frozen_string_literal: true

require_relative "../blocks"

module TensorFlow
  module TensorMethods
    # The methods that order or group the items. A block gives a key or the result of a comparison.
    module ByValue
      # @!method group_by(&block)
      #   A Hash from each result of the block to an Array of its rows. A tensor as a key becomes
      #   its value.
      #
      #   @example
      #     Tf.constant([1, 2, 3]).group_by { |x| x % 2 } # => {1 => [1, 3], 0 => [2]}
      # @!method chunk(&block)
      #   An Enumerator of pairs: a value that the block gave, and the run of rows that gave it.
      # @!method sort(&block)
      #   An Array of the rows, in the order of their values. NaN has no order, and raises.
      #   `Tf.sort` gives a tensor.
      #
      #   @example
      #     Tf.constant([[2, 1], [1, 9]]).sort # => [[1, 9], [2, 1]]
      # @!method sort_by(&block)
      #   An Array of the rows, in the order of the values that the block gives.
      # @!method min(*count, &block)
      #   The first row that `sort` would give, or an Array of the first `count`.
      # @!method max(*count, &block)
      #   The last row that `sort` would give, or an Array of the last `count`, greatest first.
      # @!method min_by(*count, &block)
      #   The row for which the block gives the least value, or an Array of `count` such rows.
      # @!method max_by(*count, &block)
      #   The row for which the block gives the greatest value, or an Array of `count` such rows.
      # @!method minmax(&block)
      #   The first and the last row that `sort` would give. Unlike `min` and `max`, it compares
      #   whole rows.
      # @!method minmax_by(&block)
      #   The rows that `min_by` and `max_by` would give.
      %i[group_by chunk sort sort_by min min_by max max_by minmax minmax_by].each do |name|
        define_method(name) { |*count, &block| by_value(super(*count, &Blocks.plain(block))) }
      end

      # An Array of the rows, without those whose values came before. With a block, its results are
      # compared instead.
      #
      # @example
      #   Tf.constant([7, 5, 7]).uniq # => [7, 5]
      def uniq(&block) = by_value(super(&Blocks.plain(block || Blocks.identity)))

      # A Hash tells tensors apart by identity, so this and the next two have plain values for keys.
      def tally(*counts) = PlainValues.of(entries).tally(*counts)

      # A Set of the plain value of each row, or of the block's result for it.
      def to_set(&block) = PlainValues.of(block ? entries.map(&block) : entries).to_set

      # A Hash from rows that are pairs, or from the pair that the block gives for each row. The
      # keys become plain values, and the rest stay tensors.
      #
      # @example
      #   Tf.constant([[1, 10], [2, 20]]).to_h # => {1 => 10, 2 => 20}
      def to_h(&block)
        block ||= Blocks.identity
        super() do |*yielded|
          pair = block.call(*yielded)
          pair = pair.deconstruct if pair.is_a?(Tensor)
          pair.is_a?(Array) ? [PlainValues.of(pair.first), *pair.drop(1)] : pair
        end
      end
    end
  end
end
