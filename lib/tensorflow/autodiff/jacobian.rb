# frozen_string_literal: true

require_relative "backprop"

module TensorFlow
  module Autodiff
    # The gradients of each element of a target, from one backward pass for each. In a trace the
    # passes are the rounds of one loop.
    class Jacobian
      include Dispatch::Support

      def initialize(backprop, target, unconnected)
        @backprop = backprop
        @target = target
        @node = Backprop.node_for(target)
        @zeros_wanted = Backprop.zeros_wanted?(unconnected)
        @zeros = backprop.sources.map { |source| Backprop.zeros_for(source) }
      end

      # For each source, a tensor with the target's axes and then the source's.
      def full
        shape = Tf.shape(@target)
        rows = rows_for(Tf.size(@target)) { |chosen| Tf.reshape(chosen, shape) }
        rows.zip(@zeros).map { |own, source| own && joined(own, dims(@target) + dims(source)) }
      end

      # The samples do not affect each other, so one pass serves the same element of all of them.
      def by_sample
        _batch, *element_dims = dims(ranked(@target, 2.., "the target"))
        source = @zeros.first
        check_batches(ranked(source, 2.., "the source"))
        rows, = rows_for(product(element_dims)) do |chosen|
          Tf.broadcast_to(Tf.reshape(chosen, element_dims), shape_of(@target))
        end
        return [nil] unless rows

        batch_first = Tf.transpose(rows, perm: [1, 0, *2..rank_of(source)])
        [joined(batch_first, dims(@target) + dims(source).drop(1))]
      end

      private

      def check_batches(source)
        same = Tf.equal(dims(@target).first, dims(source).first)
        check(same, "the target and the source must have the same batch size")
      end

      def joined(rows, sizes) = Tf.reshape(rows, sizes.empty? ? tensor([], :int32) : sizes)

      # For each source, its gradients as rows, or nil. The block shapes a one-hot seed.
      def rows_for(count)
        unconnected = []
        pass = lambda do |index|
          seed = yield Tf.cast(Tf.range(count).eq(index), @target.dtype)
          gradients = @backprop.run([[@node, seed]])
          unconnected = gradients.map(&:nil?)
          gradients.zip(@zeros).map { |gradient, zeros| gradient || zeros }
        end
        specs = @zeros.map { |zeros| TensorSpec.new(zeros.shape, zeros.dtype) }
        rows = Tf.map_fn(pass, Tf.range(count), fn_output_signature: specs)
        @zeros_wanted ? rows : rows.zip(unconnected).map { |own, is_nil| own unless is_nil }
      end
    end
  end
end
