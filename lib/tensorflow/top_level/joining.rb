# frozen_string_literal: true

# Joining tensors and taking them apart.
module TensorFlow
  class << self
    # Joins an Array of tensors along an axis that they have. They must agree in dtype, and in the
    # size of every other axis.
    #
    # @example
    #   Tf.concat([[1, 2], [3]], 0)                  # => [1, 2, 3]
    #   Tf.concat([[[1], [2]], [[3], [4]]], axis: 1) # => [[1, 3], [2, 4]]
    def concat(values, axis)
      values = [values] unless values.is_a?(Array)
      values.size == 1 ? identity(values.first) : op(:ConcatV2, values, axis)
    end

    # Joins an Array of tensors of one shape and dtype along a new axis, which goes at `axis:`.
    #
    # @example
    #   Tf.stack([[1, 2], [3, 4]])          # => [[1, 2], [3, 4]]
    #   Tf.stack([[1, 2], [3, 4]], axis: 1) # => [[1, 3], [2, 4]]
    def stack(values, axis: 0)
      op(:Pack, list(values, "values"), axis: known_integer(axis, "axis"))
    end

    # An Array of the slices along an axis, each without that axis. `num:` is the axis's size, and
    # is needed only in a trace that does not know it.
    #
    # @example
    #   left, right = Tf.unstack([[1, 2], [3, 4]], axis: 1)
    #   right # => [2, 4]
    def unstack(value, num: nil, axis: 0)
      value = tensor(value)
      num ||= value.shape&.at(axis_in(axis, rank_of(value)))
      invalid!("unstack needs num: for shape #{value.shape}") unless num
      op(:Unpack, value, num:, axis: known_integer(axis, "axis"))
    end

    # Cuts a tensor along an axis, into an Array of pieces that keep that axis.
    #
    # `num_or_size_splits` is a number of equal pieces, or a list of their sizes in which one may be
    # -1, for the rest. `num:` is that list's length, and is needed only in a trace that does not
    # know it.
    #
    # @example
    #   Tf.split([1, 2, 3, 4], 2)       # => [[1, 2], [3, 4]]
    #   Tf.split([1, 2, 3, 4], [1, -1]) # => [[1], [2, 3, 4]]
    def split(value, num_or_size_splits, axis: 0, num: nil)
      sizes = tensor(num_or_size_splits)
      if sizes.shape == []
        op(:Split, axis, value, num_split: known_integer(sizes, "num_or_size_splits"))
      else
        op(:SplitV, value, sizes, axis, num_split: num || sizes.shape&.first)
      end
    end

    # Deals the rows of `data` out into an Array of `num_partitions` tensors. `partitions` says, for
    # each row, which of them it goes to.
    #
    # @example
    #   Tf.dynamic_partition([10, 20, 30], [1, 0, 1], 2) # => [[20], [10, 30]]
    def dynamic_partition(data, partitions, num_partitions)
      op(:DynamicPartition, data, partitions, num_partitions:)
    end

    # Merges the rows of several tensors into one, which undoes `dynamic_partition`.
    #
    # `data` is an Array of tensors, and `indices` an Array that says where each of their rows goes.
    # If an index occurs twice, the later row wins.
    #
    # @example
    #   Tf.dynamic_stitch([[1], [0, 2]], [[20], [10, 30]]) # => [10, 20, 30]
    def dynamic_stitch(indices, data) = op(:DynamicStitch, indices, data)
  end
end
