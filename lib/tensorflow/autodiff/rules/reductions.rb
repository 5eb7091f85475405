# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Reductions, scans and segments.
    module Rules
      helpers do
        private

        # A reduction's result, with the reduced axes back in place at size 1.
        def with_kept_axes(reduced, x, axes)
          return reduced if attr(:keep_dims) || reduced.num_dims&.zero?

          constant = known(axes)
          if x.shape && constant && [constant].flatten.all?
            gone = axes_in(constant, x.num_dims)
            return op(:Reshape, reduced, dims(x).each_with_index.map { |size, axis| gone.include?(axis) ? 1 : size })
          end
          op(:Reshape, reduced, Tf.where(reduced_axes(x, axes), 1, Tf.shape(x)))
        end

        def reduced_axes(x, axes)
          rank = Tf.rank(x)
          Tf.reduce_any(Tf.expand_dims(Tf.range(rank), 1).eq(cast_to(Tf.reshape(axes, [-1]), :int32) % rank), axis: 1)
        end

        def spread(g, x, axes) = op(:BroadcastTo, with_kept_axes(g, x, axes), shape_of(x))

        # The rows of `values` that `ids` name, with `missing` for a negative id.
        def rows_for(values, ids, missing = 0)
          rows = Tf.gather(values, Math.maximum(ids, 0))
          padding = Tf.ones([Tf.rank(rows) - Tf.rank(ids)])
          Tf.where(Tf.reshape(ids >= 0, Tf.concat([Tf.shape(ids), padding], 0)), rows, missing)
        end

        def segment_totals(values, ids) = op(:UnsortedSegmentSum, values, ids, Tf.shape(out)[0])
      end

      rule(:Sum) { |g, x, axes| spread(g, x, axes) }

      rule(:Mean) do |g, x, axes|
        total, kept = [x, out].map { |tensor| tensor.element_count || Tf.size(tensor) }
        spread(g / as_dtype(floor_div(total, greater_of(kept, 1)), g.dtype), x, axes)
      end

      # Ties share the gradient.
      rule(:Max, :Min) do |g, x, axes|
        chosen = cast_to(x.eq(with_kept_axes(out, x, axes)), g.dtype)
        chosen / op(:Sum, chosen, axes, keep_dims: true) * with_kept_axes(g, x, axes)
      end

      rule(:EuclideanNorm) { |g, x, axes| x * with_kept_axes(g / out, x, axes) }

      # The product of all the others, without dividing, since an element may be 0.
      rule(:Prod) do |g, x, axes|
        gone = reduced_axes(x, axes)
        order = Tf.argsort(cast_to(gone, :int32))
        moved = Tf.transpose(x, perm: order)
        rows = Tf.reshape(moved, [Tf.size(out), Tf.reduce_prod(Tf.where(gone, Tf.shape(x), 1))])
        before = Math.cumprod(rows, axis: 1, exclusive: true)
        others = before * Math.cumprod(rows, axis: 1, exclusive: true, reverse: true)
        restored = Tf.transpose(Tf.reshape(others, Tf.shape(moved)), perm: Math.invert_permutation(order))
        reshape_like(spread(g, x, axes) * conj(restored), x)
      end

      rule(:Cumsum) { |g, _, axis| op(:Cumsum, g, axis, exclusive: attr(:exclusive), reverse: !attr(:reverse)) }

      # Past the first zero of a run every product holds another zero; at it, the product is taken without it.
      rule(:Cumprod) do |g, x, axis|
        backwards = {exclusive: attr(:exclusive), reverse: !attr(:reverse)}
        zero = x.eq(0)
        first_zero = zero & op(:Cumsum, cast_to(zero, :int32), axis, reverse: attr(:reverse)).eq(1)
        without_it = op(:Cumprod, Tf.where(first_zero, 1, x), axis, attrs(:exclusive, :reverse))
        Tf.where(first_zero, op(:Cumsum, conj(without_it) * g, axis, backwards),
                 op(:Cumsum, conj(out) * g, axis, backwards) / conj(Tf.where(zero, 1, x)))
      end

      rule(:SegmentSum) { |g, _, ids| Tf.gather(g, ids) }
      rule(:SegmentMean) { |g, x, ids| Tf.gather(g / Math.maximum(segment_totals(Tf.ones_like(x), ids), 1), ids) }
      rule(:UnsortedSegmentSum) { |g, _, ids| rows_for(g, ids) }

      rule(:SegmentMax, :SegmentMin, :UnsortedSegmentMax, :UnsortedSegmentMin) do |g, x, ids|
        chosen = cast_to(x.eq(rows_for(out, ids, Float::NAN)), g.dtype)
        chosen * rows_for(g / Math.maximum(segment_totals(chosen, ids), 1), ids)
      end

      # A value past the last bin falls on the padding.
      rule(:DenseBincount) do |g, values, size|
        padded = Tf.pad(g, ([[0, 0]] * (rank_of(g) - 1)) + [[0, 1]])
        [nil, nil, Tf.gather(padded, Math.minimum(values, size), batch_dims: rank_of(g) - 1)]
      end

      rule(:TopKV2) do |g, x|
        indices = as_rows(cast_to(outs.last, :int32))
        offsets = Tf.expand_dims(Tf.range(dims(indices).first) * dims(x).last, 1)
        reshape_like(op(:UnsortedSegmentSum, as_rows(g), indices + offsets, Tf.size(x)), x)
      end
    end
  end
end
