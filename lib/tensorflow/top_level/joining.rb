# frozen_string_literal: true

# Joining tensors and taking them apart.
module TensorFlow
  define_ops "indices, data", dynamic_stitch: :DynamicStitch

  class << self
    def concat(values, axis)
      values = [values] unless values.is_a?(Array)
      values.size == 1 ? identity(values.first) : op(:ConcatV2, values, axis)
    end

    def stack(values, axis: 0) = op(:Pack, list(values, "values"), axis: known_integer(axis, "axis"))

    def unstack(value, num: nil, axis: 0)
      value = tensor(value)
      num ||= value.shape&.at(axis_in(axis, rank_of(value))) or invalid!("unstack needs num: for shape #{value.shape}")
      op(:Unpack, value, num:, axis: known_integer(axis, "axis"))
    end

    def split(value, num_or_size_splits, axis: 0, num: nil)
      sizes = tensor(num_or_size_splits)
      return op(:Split, axis, value, num_split: known_integer(sizes, "num_or_size_splits")) if sizes.shape == []

      op(:SplitV, value, sizes, axis, num_split: num || sizes.shape&.first)
    end

    def dynamic_partition(data, partitions, num_partitions) = op(:DynamicPartition, data, partitions, num_partitions:)
  end
end
