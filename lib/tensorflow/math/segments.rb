# frozen_string_literal: true

module TensorFlow
  # Reductions over groups of rows.
  module Math
    class << self
      # Adds up the rows of `data` that have the same id. `segment_ids` has an id for each row, in
      # rising order. Row `i` of the result belongs to id `i`, and is 0 if no row has that id.
      #
      # @example
      #   Tf::Math.segment_sum([1, 2, 3, 4], [0, 0, 2, 2]) # => [3, 0, 7]
      def segment_sum(data, segment_ids) = op(:SegmentSum, data, segment_ids)

      # Like `segment_sum`, with the mean of each group. An id without rows gives 0.
      #
      # @example
      #   Tf::Math.segment_mean([1.0, 2.0, 3.0], [0, 0, 2]) # => [1.5, 0.0, 3.0]
      def segment_mean(data, segment_ids) = op(:SegmentMean, data, segment_ids)

      # Like `segment_sum`, with the product of each group. An id without rows gives 1.
      #
      # @example
      #   Tf::Math.segment_prod([2, 3, 4], [0, 0, 2]) # => [6, 1, 4]
      def segment_prod(data, segment_ids) = op(:SegmentProd, data, segment_ids)

      # Like `segment_sum`, with the maximum of each group. An id without rows gives 0.
      #
      # @example
      #   Tf::Math.segment_max([1, 2, -3], [0, 0, 2]) # => [2, 0, -3]
      def segment_max(data, segment_ids) = op(:SegmentMax, data, segment_ids)

      # Like `segment_sum`, with the minimum of each group. An id without rows gives 0.
      #
      # @example
      #   Tf::Math.segment_min([1, 2, 3], [0, 0, 2]) # => [1, 0, 3]
      def segment_min(data, segment_ids) = op(:SegmentMin, data, segment_ids)

      # Adds up the rows of `data` that have the same id, into `num_segments` rows. The ids may come
      # in any order, and may cover several leading axes of `data`. A row with a negative id is left
      # out, and an id without rows gives 0.
      #
      # @example
      #   Tf::Math.unsorted_segment_sum([1, 2, 3, 4], [1, 0, 1, -1], 3) # => [2, 4, 0]
      def unsorted_segment_sum(data, segment_ids, num_segments)
        op(:UnsortedSegmentSum, data, segment_ids, num_segments)
      end

      # Like `unsorted_segment_sum`, with the mean of each group. Integers give floats, as in
      # `truediv`. An id without rows gives 0.
      #
      # @example
      #   Tf::Math.unsorted_segment_mean([1, 5, 2], [1, 0, 1], 3) # => [5.0, 1.5, 0.0]
      def unsorted_segment_mean(data, segment_ids, num_segments)
        sums = unsorted_segment_sum(data, segment_ids, num_segments)
        truediv(sums, segment_sizes(sums, segment_ids, num_segments))
      end

      # Like `unsorted_segment_sum`, with each sum divided by the square root of its number of rows.
      #
      # @example
      #   Tf::Math.unsorted_segment_sqrt_n([1, 2, 3, 4], [0, 0, 0, 0], 2) # => [5.0, 0.0]
      def unsorted_segment_sqrt_n(data, segment_ids, num_segments)
        sums = unsorted_segment_sum(inexact(data), segment_ids, num_segments)
        sums / sqrt(segment_sizes(sums, segment_ids, num_segments))
      end

      # Like `unsorted_segment_sum`, with the product of each group. An id without rows gives 1.
      #
      # @example
      #   Tf::Math.unsorted_segment_prod([2, 5, 3], [1, 0, 1], 3) # => [5, 6, 1]
      def unsorted_segment_prod(data, segment_ids, num_segments)
        op(:UnsortedSegmentProd, data, segment_ids, num_segments)
      end

      # Like `unsorted_segment_sum`, with the maximum of each group. An id without rows gives the
      # least finite value of the dtype.
      #
      # @example
      #   Tf::Math.unsorted_segment_max([2, 5, 3], [1, 0, 1], 3) # => [5, 3, -(2**31)]
      def unsorted_segment_max(data, segment_ids, num_segments)
        op(:UnsortedSegmentMax, data, segment_ids, num_segments)
      end

      # Like `unsorted_segment_sum`, with the minimum of each group. An id without rows gives the
      # greatest finite value of the dtype.
      #
      # @example
      #   Tf::Math.unsorted_segment_min([2, 5, 3], [1, 0, 1], 3) # => [5, 2, (2**31) - 1]
      def unsorted_segment_min(data, segment_ids, num_segments)
        op(:UnsortedSegmentMin, data, segment_ids, num_segments)
      end

      private

      # The number of rows in each segment: at least 1, and shaped to broadcast against `sums`.
      def segment_sizes(sums, ids, num_segments)
        ones = Tf.ones_like(ids, dtype: :int32)
        sizes = maximum(unsorted_segment_sum(ones, ids, num_segments), 1)
        column_shape = [dims(sums).first] + ([1] * (rank_of(sums) - 1))
        cast_to(Tf.reshape(sizes, column_shape), sums.dtype)
      end
    end
  end
end
