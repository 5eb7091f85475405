# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps that gather elements into groups, or take groups apart.
    class Dataset
      # As {#batch}, but pads each axis to the longest in its batch, or to its size in
      # `padded_shapes:`. The padding is 0, `""` or false, or else `padding_values:`. Both options
      # are built like an element, and one padding value may stand for all.
      #
      # @example
      #   rows = Tf::Data::Dataset.range(1, 3).map { |n| Tf.fill([n], n) }
      #   rows.padded_batch(2).first # => [[1, 0], [2, 2]]
      #   rows.padded_batch(1, padded_shapes: [3], padding_values: -1).first # => [[1, -1, -1]]
      def padded_batch(batch_size, padded_shapes: nil, padding_values: nil, drop_remainder: false)
        size = Arguments.integer(batch_size, "batch_size", min: 1)
        padding = Padding.new(padded_shapes, padding_values)
        Dataset.new(@engine.padded_batch(size, drop_remainder ? true : false, padding))
      end

      # Makes padded batches of elements of like length. The block is traced, and gives an element's
      # length. Each boundary starts a new bucket, so there is one more batch size than boundaries.
      # `pad_to_bucket_boundary:` pads to the greatest length that a bucket may hold.
      #
      # @example
      #   rows = Tf::Data::Dataset.from_tensor_slices([1, 3, 2]).map { |n| Tf.fill([n], n) }
      #   batches = rows.bucket_by_sequence_length(bucket_boundaries: [3],
      #                                            bucket_batch_sizes: [2, 2]) { Tf.shape(_1)[0] }
      #   batches.to_a # => [[[1, 0], [2, 2]], [[3, 3, 3]]]
      def bucket_by_sequence_length(bucket_boundaries:, bucket_batch_sizes:,
                                    element_length_func: nil, padded_shapes: nil,
                                    padding_values: nil, pad_to_bucket_boundary: false,
                                    no_padding: false, drop_remainder: false, &block)
        length = Arguments.element_function(block || element_length_func&.to_proc)
        padding = Padding.new(padded_shapes, padding_values) unless no_padding
        buckets = Buckets.new(length, bucket_boundaries, bucket_batch_sizes,
                              padding:, to_boundary: pad_to_bucket_boundary)
        Dataset.new(@engine.bucket(buckets, drop_remainder ? true : false))
      end

      # Splits each element along its first axis.
      #
      # @example
      #   Tf::Data::Dataset.range(3).batch(2).unbatch.to_a # => [0, 1, 2]
      def unbatch = Dataset.new(@engine.unbatch)

      # Windows of `size` elements that are `stride:` apart. Each starts `shift:` elements after the
      # last, by default `size`. A window is a dataset, or for a tuple or a Hash one of datasets.
      # {#interleave} leads back to tensors.
      #
      # @example
      #   windows = Tf::Data::Dataset.range(4).window(3, shift: 1, drop_remainder: true)
      #   windows.interleave(cycle_length: 1) { _1.batch(3) }.to_a # => [[0, 1, 2], [1, 2, 3]]
      def window(size, shift: nil, stride: 1, drop_remainder: false)
        sizes = {size:, shift: shift || size, stride:}.map do |name, value|
          Arguments.integer(value, name.name, min: 1)
        end
        Dataset.new(Windowing.new(*sizes, drop_remainder).over(@engine))
      end

      # Enumerable's, which gives an Array. Over windows it refuses a block that gives a dataset,
      # since what Python does with that is `interleave(cycle_length: 1)`.
      def flat_map(&block)
        return super unless block && @engine.is_a?(WindowStream)

        super() do |window|
          result = yield window
          next result unless result.is_a?(Dataset)

          raise InvalidArgumentError, "flat_map is Enumerable's, and gives an Array; to join " \
                                      "datasets, use interleave(cycle_length: 1) with this block"
        end
      end

      # Pairs of an int64 count and an element.
      #
      # @example
      #   Tf::Data::Dataset.from_tensor_slices(%w[a b]).enumerate(1).to_a # => [[1, "a"], [2, "b"]]
      def enumerate(first = 0, start: first)
        Dataset.new(@engine.enumerate(Arguments.integer(start, "start", min: -(2**62))))
      end
    end
  end
end
