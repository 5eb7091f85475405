# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Functions as methods, so that they read left to right: `t.reshape([2, 3]).sum(axis: 0)`.
    module Chaining
      def reshape(*shape) = Tf.reshape(self, shape.size == 1 && !shape.first.is_a?(Integer) ? shape.first : shape)
      def transpose(...) = Tf.transpose(self, ...)
      def cast(...) = Tf.cast(self, ...)
      def matmul(...) = Tf::Linalg.matmul(self, ...)
      def abs = Tf::Math.abs(self)
      def mean(...) = Tf::Math.reduce_mean(self, ...)
      def argmax(...) = Tf::Math.argmax(self, ...)
      def argmin(...) = Tf::Math.argmin(self, ...)

      # With a block, these three are Enumerable's.
      def sum(*axis, **options) = block_given? ? super : Tf::Math.reduce_sum(self, *axis, **options)
      def max(*axis, **options) = block_given? ? super : Tf::Math.reduce_max(self, *axis, **options)
      def min(*axis, **options) = block_given? ? super : Tf::Math.reduce_min(self, *axis, **options)
    end
  end
end
