# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Ops that only move elements.
    module Rules
      rule(:Reshape, :ExpandDims, :Squeeze) { |g, x| reshape_like(g, x) }
      rule(:BroadcastTo, broadcasts: true) { |g| g }
      rule(:Fill) { |g| [nil, Tf.reduce_sum(g)] }
      rule(:ReverseV2) { |g, _, axes| Tf.reverse(g, axes) }
      rule(:Roll) { |g, _, shift, axis| Tf.roll(g, -shift, axis) }
      rule(:Pack) { |g, *inputs| op(:Unpack, g, num: inputs.size, axis: attr(:axis)) }
      rule(:Unpack, several: true) { |gs| op(:Pack, or_zeros(gs), axis: attr(:axis)) }
      rule(:Split, several: true) { |gs, axis| [nil, Tf.concat(or_zeros(gs), axis)] }
      rule(:SplitV, several: true) { |gs, _, _, axis| Tf.concat(or_zeros(gs), axis) }
      rule(:MirrorPad) { |g, _, paddings| op(:MirrorPadGrad, g, paddings, mode: attr(:mode)) }
      rule(:MirrorPadGrad) { |g, _, paddings| op(:MirrorPad, g, paddings, mode: attr(:mode)) }
      rule(:SpaceToBatchND) { |g, _, blocks, paddings| op(:BatchToSpaceND, g, blocks, paddings) }
      rule(:BatchToSpaceND) { |g, _, blocks, crops| op(:SpaceToBatchND, g, blocks, crops) }
      rule(:SpaceToDepth) { |g| op(:DepthToSpace, g, attrs(:block_size, :data_format)) }
      rule(:DepthToSpace) { |g| op(:SpaceToDepth, g, attrs(:block_size, :data_format)) }

      rule(:ReverseSequence) do |g, _, lengths|
        op(:ReverseSequence, g, lengths, attrs(:seq_dim, :batch_dim))
      end

      %i[Transpose ConjugateTranspose].each do |type|
        rule(type) do |g, _, perm|
          from_the_front = perm % cast_to(Tf.size(perm), perm.dtype)
          op(type, g, Math.invert_permutation(from_the_front))
        end
      end

      rule(:ConcatV2) do |g, *inputs, axis|
        along = known(axis)
        sizes = inputs.map { |x| (along && x.shape&.at(along)) || Tf.shape(x)[axis] }
        op(:SplitV, g, sizes, cast_to(axis, :int32), num_split: inputs.size)
      end

      rule(:Pad, :PadV2) do |g, x, paddings|
        inner = Tf.slice(g, cast_to(paddings[true, 0], :int32), shape_of(x))
        [inner, nil, -> { Tf.reduce_sum(g) - Tf.reduce_sum(inner) }]
      end

      # Splitting each axis into [copies, size] leaves the copies on the even axes.
      rule(:Tile) do |g, x, multiples|
        split = Tf.reshape(Tf.stack([cast_to(multiples, :int32), Tf.shape(x)], axis: 1), [-1])
        reshape_like(Tf.reduce_sum(Tf.reshape(g, split), axis: Tf.range(0, Tf.size(split), 2)), x)
      end

      rule(:OneHot) do |g, indices, depth|
        hot = op(:OneHot, indices, depth, true, false, axis: attr(:axis))
        by_on_value = -> { Tf.reduce_sum(Tf.where(hot, g, 0)) }
        by_off_value = -> { Tf.reduce_sum(Tf.where(hot, 0, g)) }
        [nil, nil, by_on_value, by_off_value]
      end
    end
  end
end
