# frozen_string_literal: true

module TensorFlow
  # Making a ragged tensor, and changing its values.
  module Ragged
    class << self
      # A ragged tensor from nested Arrays, whose values all lie at one depth. A flat Array gives
      # a dense vector.
      #
      # Every axis after the first is ragged, unless `ragged_rank:` says how many are, or
      # `inner_shape:` gives the sizes of those that are not.
      #
      # @example
      #   Tf::Ragged.constant([[1, 2], [], [3]]).shape # => [3, nil]
      #   Tf::Ragged.constant([[[1, 2]], []], ragged_rank: 1).shape # => [2, nil, 2]
      def constant(pylist, dtype: nil, ragged_rank: nil, inner_shape: nil,
                   row_splits_dtype: :int64)
        invalid!("expected nested Arrays, got #{brief(pylist)}") unless pylist.is_a?(Array)

        inner_shape = Native.shape(inner_shape)
        ragged_rank ||= TensorMethods::NestedArrays.ragged_rank(pylist, inner_shape.to_a.size)
        unless ragged_rank.is_a?(Integer) && ragged_rank.between?(0, Dispatch::Shapes::MAX_RANK)
          invalid!("ragged_rank must be a small Integer from 0, got #{brief(ragged_rank)}")
        end

        items, nested = TensorMethods::NestedArrays.split(pylist, ragged_rank)
        splits_dtype = TensorMethods::Partitions.dtype(row_splits_dtype)
        RaggedTensor.over(flat_values(items, dtype, inner_shape),
                          nested.map { |splits| tensor(splits, splits_dtype) })
      end

      # Calls the lambda `fn` with the `flat_values` of each ragged argument, and gives its result
      # their rows. Those must be the same for all, and other arguments pass as they are.
      #
      # @example
      #   words = Tf::Ragged.constant([%w[to be], %w[or]])
      #   Tf::Ragged.map_flat_values(Tf::Strings.method(:upper), words).to_a
      #   # => [["TO", "BE"], ["OR"]]
      def map_flat_values(fn, *arguments)
        invalid!("map_flat_values needs a lambda for fn") unless fn.respond_to?(:call)

        first, *others = Dispatch::Composites.flatten(arguments).grep(RaggedTensor)
        first = others.reduce(first) { |one, other| with_same_rows(one, other) }
        flat = Dispatch::Composites.map(arguments) do |item|
          item.is_a?(RaggedTensor) ? item.flat_values : item
        end
        first ? first.with_flat_values(fn.call(*flat)) : fn.call(*flat)
      end

      private

      def flat_values(items, dtype, inner_shape)
        values = tensor(items, dtype && Native.dtype(dtype))
        return values unless inner_shape

        TensorSpec.new([nil, *inner_shape], values.dtype).convert(items.empty? ? items : values)
      end

      def with_same_rows(one, other)
        message = "the ragged arguments must have the same rows"
        invalid!(message) unless one.ragged_rank == other.ragged_rank

        nested = one.nested_row_splits.zip(other.nested_row_splits).map do |own, theirs|
          same = op(:Equal, own, cast_to(theirs, own.dtype), incompatible_shape_error: false)
          as_many = Tf.size(own).eq(Tf.size(theirs))
          TensorMethods::Partitions.verified(own, [same, message], [as_many, message])
        end
        RaggedTensor.over(one.flat_values, nested)
      end
    end
  end
end
