# frozen_string_literal: true

module TensorFlow
  # Reductions along axes.
  module Math
    class << self
      # The sum along `axis:`, which is an Integer, an Array of them, or nil for all axes. Those
      # axes are dropped, or stay with size 1 under `keepdims:`.
      #
      # @example
      #   x = Tf.constant([[1, 2], [3, 4]])
      #   Tf::Math.reduce_sum(x) # => 10
      #   Tf::Math.reduce_sum(x, axis: 0) # => [4, 6]
      #   Tf::Math.reduce_sum(x, axis: -1, keepdims: true) # => [[3], [7]]
      def reduce_sum(input_tensor, axis: nil, keepdims: false)
        reduction(:Sum, input_tensor, axis, keepdims)
      end

      # The mean along `axis:`, with the options of `reduce_sum`. The mean of integers is an
      # integer, rounded towards zero.
      #
      # @example
      #   Tf::Math.reduce_mean([1.0, 2.0]) # => 1.5
      #   Tf::Math.reduce_mean([-1, -2]) # => -1
      def reduce_mean(input_tensor, axis: nil, keepdims: false)
        reduction(:Mean, input_tensor, axis, keepdims)
      end

      # The product along `axis:`, with the options of `reduce_sum`.
      #
      # @example
      #   Tf::Math.reduce_prod([[1, 2], [3, 4]], axis: 1) # => [2, 12]
      def reduce_prod(input_tensor, axis: nil, keepdims: false)
        reduction(:Prod, input_tensor, axis, keepdims)
      end

      # The greatest element along `axis:`, with the options of `reduce_sum`. With no elements it is
      # minus infinity, or the least integer of the dtype.
      #
      # @example
      #   Tf::Math.reduce_max([[1, 5], [3, 4]], axis: 0) # => [3, 5]
      #   Tf::Math.reduce_max(Tf.zeros([0], dtype: :float)) # => -Float::INFINITY
      def reduce_max(input_tensor, axis: nil, keepdims: false)
        reduction(:Max, input_tensor, axis, keepdims)
      end

      # The least element along `axis:`, with the options of `reduce_sum`. With no elements it is
      # infinity, or the greatest integer of the dtype.
      #
      # @example
      #   Tf::Math.reduce_min([[1, 5], [3, 4]], axis: 0) # => [1, 4]
      def reduce_min(input_tensor, axis: nil, keepdims: false)
        reduction(:Min, input_tensor, axis, keepdims)
      end

      # Whether all elements of a bool tensor are true along `axis:`, with the options of
      # `reduce_sum`. The answer is a tensor, so read its `value` before an `if`.
      #
      # @example
      #   Tf::Math.reduce_all([[true, true], [true, false]], axis: 1) # => [true, false]
      def reduce_all(input_tensor, axis: nil, keepdims: false)
        reduction(:All, input_tensor, axis, keepdims)
      end

      # Whether any element of a bool tensor is true along `axis:`, with the options of
      # `reduce_sum`. The answer is a tensor, so read its `value` before an `if`.
      #
      # @example
      #   Tf::Math.reduce_any([[true, false], [false, false]], axis: 1) # => [true, false]
      def reduce_any(input_tensor, axis: nil, keepdims: false)
        reduction(:Any, input_tensor, axis, keepdims)
      end

      # The root of the sum of squares along `axis:`, with the options of `reduce_sum`. It keeps the
      # dtype, so integers lose the fraction.
      #
      # @example
      #   Tf::Math.reduce_euclidean_norm([3.0, 4.0]) # => 5.0
      #   Tf::Math.reduce_euclidean_norm([2, 2]) # => 2
      def reduce_euclidean_norm(input_tensor, axis: nil, keepdims: false)
        reduction(:EuclideanNorm, input_tensor, axis, keepdims)
      end

      # `log(reduce_sum(exp(x)))`, with the options of `reduce_sum`. Large elements do not overflow.
      #
      # @example
      #   Tf::Math.reduce_logsumexp([1000.0, 1000.0]) - 1000 # => Math.log(2)
      def reduce_logsumexp(input_tensor, axis: nil, keepdims: false)
        x = inexact(input_tensor)
        # With the greatest element taken out first, no power is above 1.
        peak = reduce_max(x, axis:, keepdims: true)
        peak = Tf.stop_gradient(Tf.where(is_finite(peak), peak, 0))
        result = log(reduce_sum(exp(x - peak), axis:, keepdims:))
        result + Tf.reshape(peak, shape_of(result))
      end

      # Scales `x` to a Euclidean length of 1 along `axis:`, or as a whole without one. The squared
      # length counts as at least `epsilon:`, so zeros stay zeros. `dim:` is an older name for
      # `axis:`.
      #
      # @example
      #   Tf::Math.l2_normalize([[3, 4], [0, 0]], axis: 1) # => [[0.6, 0.8], [0.0, 0.0]]
      def l2_normalize(x, axis: nil, epsilon: 1e-12, dim: nil)
        x = inexact(x)
        squared_length = reduce_sum(real(x * conj(x)), axis: axis || dim, keepdims: true)
        scale = rsqrt(maximum(squared_length, epsilon))
        x * cast_to(scale, x.dtype)
      end

      private

      def reduction(type, input, axis, keepdims)
        x = tensor(input)
        rank = x.num_dims
        axis ||= rank ? Dispatch::Shapes.axes(rank) : Tf.range(Tf.rank(x))
        keepdims ? op(type, x, axis, keep_dims: keepdims) : op(type, x, axis)
      end
    end
  end
end
