# frozen_string_literal: true

module TensorFlow
  # Which elements are greatest, and whether they are in order.
  module Math
    TopK = results(:values, :indices)
    private_constant :TopK

    class << self
      # The index of the greatest element along `axis:`, and of the first one in a tie. Without an
      # axis it takes axis 0, and not the whole tensor as the reductions do.
      #
      # @example
      #   scores = Tf.constant([[1, 9, 5], [7, 2, 7]])
      #   Tf::Math.argmax(scores, axis: 1) # => [1, 0]
      #   Tf::Math.argmax(scores) # => [1, 0, 1]
      def argmax(input, axis: nil, output_type: :int64)
        op(:ArgMax, input, axis || 0, output_type:)
      end

      # The index of the least element along `axis:`, which is 0 unless it is given.
      #
      # @example
      #   Tf::Math.argmin([[1, 9, 5], [7, 2, 7]], axis: 1) # => [0, 1]
      def argmin(input, axis: nil, output_type: :int64)
        op(:ArgMin, input, axis || 0, output_type:)
      end

      # The `k:` greatest elements along the last axis, and their indices: an Array of two tensors,
      # with the readers `values` and `indices`. The greatest comes first, unless `sorted:` is
      # false.
      #
      # @example
      #   best = Tf::Math.top_k([1, 9, 5], k: 2)
      #   best.values # => [9, 5]
      #   best.indices # => [1, 2]
      def top_k(input, k: 1, sorted: true, index_type: :int32)
        TopK.new(op(:TopKV2, input, k, sorted:, index_type:))
      end

      # For each example, whether its true class is among the `k` with the highest scores. `targets`
      # holds class indices as `[batch]`, and `predictions` holds floats as `[batch, classes]`.
      # Classes that tie for the last place all count.
      #
      # @example
      #   Tf::Math.in_top_k([0, 2], [[0.3, 0.6, 0.1], [0.3, 0.6, 0.1]], 2) # => [true, false]
      def in_top_k(targets, predictions, k) = op(:InTopKV2, predictions, targets, k)

      # The permutation that undoes `x`, a vector with each integer from 0 to its length minus 1.
      # Element `i` of the result is the index at which `x` holds `i`.
      #
      # @example
      #   Tf::Math.invert_permutation([2, 0, 1]) # => [1, 2, 0]
      def invert_permutation(x) = op(:InvertPermutation, x)

      # Whether each element is at least the one before it, as one bool. Rows are read one after
      # another.
      #
      # @example
      #   Tf::Math.is_non_decreasing([[1, 1], [2, 3]]) # => true
      def is_non_decreasing(x) = in_order(x, :LessEqual)

      # Whether each element is greater than the one before it, as one bool. Rows are read one after
      # another.
      #
      # @example
      #   Tf::Math.is_strictly_increasing([1, 1, 2]) # => false
      def is_strictly_increasing(x) = in_order(x, :Less)

      private

      def in_order(x, comparison)
        flat = Tf.reshape(x, [-1])
        reduce_all(op(comparison, flat[...-1], flat[1..]))
      end
    end
  end
end
