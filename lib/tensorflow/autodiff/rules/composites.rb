# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # The ops that take a ragged or a sparse tensor to a dense one.
    module Rules
      # The same op on the values' numbers tells where each one went.
      rule(:RaggedTensorToTensor) do |g, _, values, default, *partitions|
        types = attrs(:row_partition_types)
        spread = ->(*inputs) { op(:RaggedTensorToTensor, *inputs, partitions, types) }
        outer_rank = 1 + attr(:row_partition_types).count { |type| type != "FIRST_DIM_SIZE" }
        count = Tf.shape(values)[0]
        places = spread.call(Tf.shape(g)[...outer_rank], Tf.range(count), -1)
        [nil,
         -> { reshape_like(op(:UnsortedSegmentSum, g, places, count), values) },
         -> { unbroadcast(g * spread.call(Tf.shape(g), Tf.zeros_like(values), 1), default) }]
      end

      rule(:SparseToDense) do |g, indices, _, values|
        held = Tf.gather_nd(g, Tf.reshape(indices, [-1, Tf.rank(g)]))
        [nil, nil, unbroadcast(held, values), -> { Tf.reduce_sum(g) - Tf.reduce_sum(held) }]
      end

      rule(:SparseTensorDenseMatMul) do |g, indices, values, shape, b|
        adjoint_a, adjoint_b = attrs(:adjoint_a, :adjoint_b).values
        of_values = lambda do
          rows, columns = Tf.unstack(indices, num: 2, axis: 1).rotate(adjoint_a ? 1 : 0)
          factors = Tf.gather(adjoint_b ? Tf.transpose(b) : conj(b), columns)
          sums = Tf.reduce_sum(Tf.gather(g, rows) * factors, axis: 1)
          adjoint_a ? conj(sums) : sums
        end
        of_b = lambda do
          product = op(:SparseTensorDenseMatMul, indices, values, shape, g, adjoint_a: !adjoint_a)
          reshape_like(adjoint_b ? Linalg.adjoint(product) : product, b)
        end
        [nil, of_values, nil, of_b]
      end
    end
  end
end
