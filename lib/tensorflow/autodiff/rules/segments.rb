# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Reductions by segment, and counts by bin.
    module Rules
      helpers do
        private

        # The rows of `values` that `ids` name, with `missing` for a negative id.
        def rows_for(values, ids, missing = 0)
          rows = Tf.gather(values, Math.maximum(ids, 0))
          padding = Tf.ones([Tf.rank(rows) - Tf.rank(ids)])
          Tf.where(Tf.reshape(ids >= 0, Tf.concat([Tf.shape(ids), padding], 0)), rows, missing)
        end

        # Each segment's gradient, divided among those of its members that have a 1.
        def share(g, members, ids)
          g / Math.maximum(op(:UnsortedSegmentSum, members, ids, Tf.shape(out)[0]), 1)
        end
      end

      rule(:SegmentSum) { |g, _, ids| Tf.gather(g, ids) }
      rule(:SegmentMean) { |g, x, ids| Tf.gather(share(g, Tf.ones_like(x), ids), ids) }
      rule(:UnsortedSegmentSum) { |g, _, ids| rows_for(g, ids) }

      rule(:SegmentMax, :SegmentMin, :UnsortedSegmentMax, :UnsortedSegmentMin) do |g, x, ids|
        chosen = cast_to(x.eq(rows_for(out, ids, Float::NAN)), g.dtype)
        chosen * rows_for(share(g, chosen, ids), ids)
      end

      # These gather rows and reduce them, as the lookup of a bag of embeddings does. Each row is
      # divided by this power of its segment's size.
      {Sum: 0.0, Mean: 1.0, SqrtN: 0.5}.each do |kind, power|
        types = [:"SparseSegment#{kind}", :"SparseSegment#{kind}WithNumSegments"]
        rule(*types) do |g, x, indices, ids|
          rows = Tf.gather(g, ids)
          sizes = op(:UnsortedSegmentSum, Tf.ones_like(rows), ids, Tf.shape(out)[0])
          rows /= Tf.gather(sizes, ids)**power unless power.zero?
          reshape_like(op(:UnsortedSegmentSum, rows, indices, Tf.shape(x)[0]), x)
        end
      end

      # A value past the last bin falls on the padding.
      rule(:DenseBincount) do |g, values, size|
        padded = Tf.pad(g, ([[0, 0]] * (rank_of(g) - 1)) + [[0, 1]])
        [nil, nil, Tf.gather(padded, Math.minimum(values, size), batch_dims: rank_of(g) - 1)]
      end
    end
  end
end
