# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Reductions and scans.
    module Rules
      helpers do
        private

        # A reduction's result, with the reduced axes back in place at size 1.
        def with_kept_axes(reduced, x, axes)
          return reduced if attr(:keep_dims) || reduced.num_dims&.zero?

          op(:Reshape, reduced, shape_with_kept_axes(x, axes))
        end

        def shape_with_kept_axes(x, axes)
          constant = known(axes)
          settled = x.shape && constant && [constant].flatten.all?
          return Tf.where(reduced_axes(x, axes), 1, Tf.shape(x)) unless settled

          reduced = axes_in(constant, x.num_dims)
          dims(x).map.with_index { |size, axis| reduced.include?(axis) ? 1 : size }
        end

        # For each axis of x, whether it is among `axes`.
        def reduced_axes(x, axes)
          rank = Tf.rank(x)
          listed = cast_to(Tf.reshape(axes, [-1]), :int32) % rank
          Tf.reduce_any(Tf.expand_dims(Tf.range(rank), 1).eq(listed), axis: 1)
        end

        # Repeats a reduction's gradient along the reduced axes.
        def spread(g, x, axes) = op(:BroadcastTo, with_kept_axes(g, x, axes), shape_of(x))
      end

      rule(:Sum) { |g, x, axes| spread(g, x, axes) }

      rule(:Mean) do |g, x, axes|
        total = x.element_count || Tf.size(x)
        kept = out.element_count || Tf.size(out)
        averaged = floor_div(total, greater_of(kept, 1))
        spread(g / as_dtype(averaged, g.dtype), x, axes)
      end

      # Ties share the gradient.
      rule(:Max, :Min) do |g, x, axes|
        chosen = cast_to(x.eq(with_kept_axes(out, x, axes)), g.dtype)
        chosen / op(:Sum, chosen, axes, keep_dims: true) * with_kept_axes(g, x, axes)
      end

      rule(:EuclideanNorm) { |g, x, axes| x * with_kept_axes(g / out, x, axes) }

      # The product of all the others, without dividing, since an element may be 0.
      rule(:Prod) do |g, x, axes|
        reduced = reduced_axes(x, axes)
        reduced_last = Tf.argsort(cast_to(reduced, :int32))
        moved = Tf.transpose(x, perm: reduced_last)
        factor_count = Tf.reduce_prod(Tf.where(reduced, Tf.shape(x), 1))
        rows = Tf.reshape(moved, [Tf.size(out), factor_count])

        before = Math.cumprod(rows, axis: 1, exclusive: true)
        after = Math.cumprod(rows, axis: 1, exclusive: true, reverse: true)
        others = Tf.reshape(before * after, Tf.shape(moved))
        others = Tf.transpose(others, perm: Math.invert_permutation(reduced_last))
        reshape_like(spread(g, x, axes) * conj(others), x)
      end

      rule(:Cumsum) do |g, _, axis|
        op(:Cumsum, g, axis, exclusive: attr(:exclusive), reverse: !attr(:reverse))
      end

      # Dividing by x fails at a zero. At the first zero of a run, the product is taken again
      # without it. At a later one, every product holds the first too, so the gradient is 0.
      rule(:Cumprod) do |g, x, axis|
        backwards = {exclusive: attr(:exclusive), reverse: !attr(:reverse)}
        zero = x.eq(0)
        zeros_so_far = op(:Cumsum, cast_to(zero, :int32), axis, reverse: attr(:reverse))
        first_zero = zero & zeros_so_far.eq(1)
        without_it = op(:Cumprod, Tf.where(first_zero, 1, x), axis, attrs(:exclusive, :reverse))

        at_first_zero = op(:Cumsum, conj(without_it) * g, axis, backwards)
        elsewhere = op(:Cumsum, conj(out) * g, axis, backwards) / conj(Tf.where(zero, 1, x))
        Tf.where(first_zero, at_first_zero, elsewhere)
      end

      rule(:TopKV2) do |g, x|
        indices = as_rows(cast_to(outs.last, :int32))
        offsets = Tf.expand_dims(Tf.range(dims(indices).first) * dims(x).last, 1)
        reshape_like(op(:UnsortedSegmentSum, as_rows(g), indices + offsets, Tf.size(x)), x)
      end
    end
  end
end
