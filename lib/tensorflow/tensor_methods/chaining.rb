# frozen_string_literal: true

require_relative "../functions/python_arguments"

module TensorFlow
  module TensorMethods
    # Functions as methods, so that they read left to right: `t.reshape([2, 3]).sum(axis: 0)`.
    module Chaining
      # The same elements in another shape, given as one list or as separate sizes. One size may be
      # -1, for whatever is left.
      #
      # @example
      #   Tf.range(4).reshape(2, -1) # => [[0, 1], [2, 3]]
      def reshape(*shape)
        one_list = shape.size == 1 && !shape.first.is_a?(Integer)
        Tf.reshape(self, one_list ? shape.first : shape)
      end

      # A tensor with the axes reversed, or in the order of `perm:`, as `Tf.transpose` gives it.
      #
      # @example
      #   Tf.constant([[1, 2]]).transpose # => [[1], [2]]
      def transpose(perm: nil, conjugate: false) = Tf.transpose(self, perm:, conjugate:)

      # The values in another dtype, as `Tf.cast` gives them. What does not fit is lost.
      #
      # @example
      #   Tf.constant([1.9, -1.9]).cast(:int32) # => [1, -1]
      def cast(dtype) = Tf.cast(self, dtype)

      # The matrix product with `b`. The options are those of `Tf::Linalg.matmul`, such as
      # `transpose_b:`.
      #
      # @overload matmul(b, **options)
      # @example
      #   Tf.constant([[1, 2]]).matmul([[3], [4]]) # => [[11]]
      def matmul(...) = Tf::Linalg.matmul(self, ...)

      # The magnitude of each element. Complex numbers give real ones.
      def abs = Tf::Math.abs(self)

      # The mean of all the elements, or along one axis or several. `keepdims:` leaves those axes in
      # the result, with size 1. The mean of integers is an integer, rounded towards zero.
      #
      # @example
      #   Tf.constant([[1.0, 2.0], [3.0, 4.0]]).mean(axis: 0) # => [2.0, 3.0]
      #   Tf.constant([1, 2]).mean                            # => 1
      def mean(axis: nil, keepdims: false) = Tf::Math.reduce_mean(self, axis:, keepdims:)

      # The index of the largest element along an axis. By default that is the first axis, and not
      # the flattened tensor.
      #
      # @example
      #   Tf.constant([[1, 9, 2], [7, 3, 4]]).argmax(axis: 1) # => [1, 0]
      def argmax(axis: nil, output_type: :int64) = Tf::Math.argmax(self, axis:, output_type:)

      # The index of the smallest element along an axis. By default that is the first axis, and not
      # the flattened tensor.
      #
      # @example
      #   Tf.constant([5, 2, 8]).argmin # => 1
      def argmin(axis: nil, output_type: :int64) = Tf::Math.argmin(self, axis:, output_type:)

      # The sum of all the elements, or along `axis:`, with `keepdims:` as for `mean`. With a block,
      # it is Enumerable's `sum` of the rows.
      #
      # @example
      #   table = Tf.constant([[1, 2], [3, 4]])
      #   table.sum                  # => 10
      #   table.sum(axis: 1)         # => [3, 7]
      #   table.sum { |row| row[0] } # => 4
      def sum(*axis, **options)
        block_given? ? super : Tf::Math.reduce_sum(self, *axis, **options)
      end

      # The largest of all the elements, or along `axis:`, with `keepdims:` as for `mean`. So in
      # `max(1)` the number is an axis, and not a count. With a block, it is Enumerable's `max` of
      # the rows.
      #
      # @example
      #   Tf.constant([[1, 2], [3, 4]]).max(1) # => [2, 4]
      def max(*axis, **options)
        block_given? ? super : Tf::Math.reduce_max(self, *axis, **options)
      end

      # The smallest of all the elements, or along `axis:`, with `keepdims:` as for `mean`. So in
      # `min(1)` the number is an axis, and not a count. With a block, it is Enumerable's `min` of
      # the rows.
      #
      # @example
      #   Tf.constant([[1, 2], [3, 4]]).min # => 1
      def min(*axis, **options)
        block_given? ? super : Tf::Math.reduce_min(self, *axis, **options)
      end

      # These take their arguments as the functions do: by position or by name, and with `name:`.
      # `matmul` only forwards, since passing its nine options on would slow a small product.
      like_functions = %i[transpose cast mean argmax argmin]
      wrapped = like_functions.map { |name| instance_method(name) }
      Chaining.prepend(Functions::PythonArguments.new.wrap(wrapped))
    end
  end
end
