# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Slices, gathers and scatters.
    module Rules
      SLICE_MASKS = %i[begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask].freeze

      helpers do
        private

        def gather_back(g, indices) = op(:GatherNd, g, indices, attrs(:bad_indices_policy))

        # Flattens the batch axes into the gathered one, which makes it a plain sum by segment.
        def scatter_rows(g, params, indices, axis, batch_dims)
          sizes = dims(params)
          batches = product(sizes.first(batch_dims))
          outer, inner = [batch_dims...axis, (axis + 1)..].map { |axes| product(sizes[axes]) }
          picks = product(dims(indices).drop(batch_dims))
          ids = Tf.reshape(cast_to(indices, :int32), [batches, picks])
          ids += Tf.expand_dims(Tf.range(batches) * sizes[axis], 1)
          rows = Tf.transpose(Tf.reshape(g, [batches, outer, picks, inner]), perm: [0, 2, 1, 3])
          sums = op(:UnsortedSegmentSum, rows, ids, batches * sizes[axis])
          sums = Tf.reshape(sums, [batches, sizes[axis], outer, inner])
          Tf.reshape(Tf.transpose(sums, perm: [0, 2, 1, 3]), sizes)
        end
      end

      rule(:Slice) do |g, x, start|
        before = cast_to(start, :int32)
        after = Tf.shape(x) - Tf.shape(g) - before
        reshape_like(Tf.pad(g, Tf.stack([before, after], axis: 1)), x)
      end

      rule(:StridedSlice) do |g, x, *bounds|
        shape = as_dtype(shape_of(x), bounds.first.dtype)
        op(:StridedSliceGrad, shape, *bounds, g, attrs(*SLICE_MASKS))
      end

      rule(:StridedSliceGrad) do |g, _, *bounds, _|
        [nil, nil, nil, nil, op(:StridedSlice, g, *bounds, attrs(*SLICE_MASKS))]
      end

      rule(:TensorStridedSliceUpdate) do |g, _, *bounds, value|
        masks = attrs(*SLICE_MASKS)
        [-> { op(:TensorStridedSliceUpdate, g, *bounds, Tf.zeros_like(value), masks) },
         nil, nil, nil,
         -> { unbroadcast(op(:StridedSlice, g, *bounds, masks), value) }]
      end

      rule(:Gather, :GatherV2) do |g, params, indices, axis = 0|
        if known(axis).eql?(0)
          rows = params.shape&.first || Tf.shape(params)[0]
          dense = reshape_like(op(:UnsortedSegmentSum, g, indices, rows), params)
          next RowGradient.note(dense, indices, out, g)
        end

        batch_dims = attr(:batch_dims)
        batch_dims += rank_of(indices) if batch_dims.negative?
        scatter_rows(g, params, indices, axis_in(axis, rank_of(params)), batch_dims)
      end

      rule(:GatherNd) do |g, params, indices|
        shape = as_dtype(shape_of(params), indices.dtype)
        op(:ScatterNd, indices, g, shape, attrs(:bad_indices_policy))
      end

      rule(:ScatterNd) { |g, indices| [nil, gather_back(g, indices)] }
      rule(:TensorScatterAdd) { |g, _, indices| [g, nil, -> { gather_back(g, indices) }] }
      rule(:TensorScatterSub) { |g, _, indices| [g, nil, -> { -gather_back(g, indices) }] }

      rule(:TensorScatterUpdate) do |g, _, indices, updates|
        [-> { Tf.tensor_scatter_nd_update(g, indices, Tf.zeros_like(updates)) },
         nil,
         -> { Tf.gather_nd(g, indices) }]
      end

      rule(:DynamicPartition, several: true) do |gs, x, partitions|
        numbered = reshape_like(Tf.range(Tf.size(partitions)), partitions)
        positions = Tf.dynamic_partition(numbered, partitions, gs.size)
        reshape_like(Tf.dynamic_stitch(positions, or_zeros(gs)), x)
      end

      rule(:DynamicStitch, :ParallelDynamicStitch) do |g, *inputs|
        indices = inputs.first(inputs.size / 2)
        ([nil] * indices.size) + indices.map { |own| -> { Tf.gather(g, own) } }
      end

      rule(:Unique, :UniqueWithCounts) do |g, x|
        first = op(:UnsortedSegmentMin, Tf.range(Tf.size(x)), outs[1], Tf.size(out))
        op(:UnsortedSegmentSum, g, first, Tf.size(x))
      end
    end
  end
end
