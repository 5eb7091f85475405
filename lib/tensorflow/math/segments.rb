# frozen_string_literal: true

module TensorFlow
  # Reductions over groups of rows.
  module Math
    define_ops "data, segment_ids",
               segment_max: :SegmentMax, segment_mean: :SegmentMean, segment_min: :SegmentMin,
               segment_prod: :SegmentProd, segment_sum: :SegmentSum
    define_ops "data, segment_ids, num_segments",
               unsorted_segment_max: :UnsortedSegmentMax, unsorted_segment_min: :UnsortedSegmentMin,
               unsorted_segment_prod: :UnsortedSegmentProd, unsorted_segment_sum: :UnsortedSegmentSum

    class << self
      def unsorted_segment_mean(data, segment_ids, num_segments)
        sums = unsorted_segment_sum(data, segment_ids, num_segments)
        truediv(sums, segment_sizes(sums, segment_ids, num_segments))
      end

      def unsorted_segment_sqrt_n(data, segment_ids, num_segments)
        sums = unsorted_segment_sum(inexact(data), segment_ids, num_segments)
        sums / sqrt(segment_sizes(sums, segment_ids, num_segments))
      end

      private

      # At least 1, and shaped to broadcast against `sums`.
      def segment_sizes(sums, ids, count)
        sizes = maximum(unsorted_segment_sum(Tf.ones_like(ids, dtype: :int32), ids, count), 1)
        cast_to(Tf.reshape(sizes, [dims(sums).first] + ([1] * (rank_of(sums) - 1))), sums.dtype)
      end
    end
  end
end
