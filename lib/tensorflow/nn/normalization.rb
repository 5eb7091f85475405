# frozen_string_literal: true

module TensorFlow
  # Moments and normalisation.
  module NN
    class << self
      # The mean and the variance along `axes`, as `[mean, variance]`. The variance divides by the
      # number of elements. `keepdims:` keeps those axes with size 1, and `shift:` changes nothing.
      #
      # @example
      #   Tf::NN.moments([[1, 10], [3, 20]], [0]) # => [[2.0, 15.0], [1.0, 25.0]]
      def moments(x, axes, shift: nil, keepdims: false) # rubocop:disable Lint/UnusedMethodArgument
        x = inexact(x)
        # Sums of squares soon overflow a half.
        wide = x.dtype == :half ? cast_to(x, :float) : x
        mean = Math.reduce_mean(wide, axis: axes, keepdims: true)
        variance = Math.reduce_mean(Math.squared_difference(wide, mean), axis: axes, keepdims:)
        mean = Tf.reshape(mean, shape_of(variance)) unless keepdims
        [cast_to(mean, x.dtype), cast_to(variance, x.dtype)]
      end

      # Like `moments`, where each element counts as often as `frequency_weights` says. The weights
      # broadcast against `x`. Where they add up to 0, both moments are 0.
      #
      # @example
      #   Tf::NN.weighted_moments([0, 4], [0], [3, 1]) # => [1.0, 3.0]
      def weighted_moments(x, axes, frequency_weights, keepdims: false)
        x = inexact(x)
        weights = cast_to(frequency_weights, x.dtype) + Tf.zeros_like(x)
        mean = weighted_mean(x, weights, axes, keepdims:)
        squares = Math.squared_difference(x, weighted_mean(x, weights, axes, keepdims: true))
        [mean, weighted_mean(squares, weights, axes, keepdims:)]
      end

      # The sums along `axes` from which `normalize_moments` makes a mean and a variance:
      # `[count, sum, sum_of_squares, shift]`. Those of several batches can be added up first.
      #
      # `shift:` is taken from each element beforehand. One near the mean keeps more digits.
      #
      # @example
      #   Tf::NN.sufficient_statistics([1, 3], [0]) # => [2.0, 4.0, 10.0, nil]
      def sufficient_statistics(x, axes, shift: nil, keepdims: false)
        x = inexact(x)
        axes = axes_in(axes, rank_of(x)).uniq
        shift &&= unify(shift, x).first
        shifted = shift ? x - shift : x
        sum = Math.reduce_sum(shifted, axis: axes, keepdims:)
        sum_of_squares = Math.reduce_sum(shifted * shifted, axis: axes, keepdims:)
        count = cast_to(product(dims(x).values_at(*axes)), x.dtype)
        [count, sum, sum_of_squares, shift]
      end

      # `[mean, variance]` from the four results of `sufficient_statistics`. `shift` may be nil.
      #
      # @example
      #   Tf::NN.normalize_moments(2.0, 4.0, 10.0, nil) # => [2.0, 1.0]
      def normalize_moments(counts, mean_ss, variance_ss, shift)
        mean_ss, variance_ss, counts = unify(inexact(mean_ss), variance_ss, counts)
        shifted_mean = mean_ss / counts
        mean = shift ? shifted_mean + shift : shifted_mean
        [mean, (variance_ss / counts) - (shifted_mean * shifted_mean)]
      end

      # `(x - mean) / sqrt(variance + variance_epsilon) * scale + offset`, where all broadcast
      # against `x`. `offset` and `scale` may be nil. The mean and the variance are yours to give,
      # for example from `moments`.
      #
      # @example
      #   Tf::NN.batch_normalization([1.0, 5.0], 3.0, 4.0, 10.0, nil, 0.0) # => [9.0, 11.0]
      def batch_normalization(x, mean, variance, offset, scale, variance_epsilon)
        x = inexact(x)
        variance = tensor?(variance) ? tensor(variance) : tensor(variance, x.dtype)
        factor = Math.rsqrt(variance + variance_epsilon)
        factor *= scale if scale
        shift = offset ? Math.subtract(offset, factor * mean) : -(factor * mean)
        (x * cast_to(factor, x.dtype)) + cast_to(shift, x.dtype)
      end

      # An older form of `batch_normalization`. `beta` is the offset, and `gamma` is the scale,
      # which counts only if `scale_after_normalization` is true.
      #
      # @example
      #   Tf::NN.batch_norm_with_global_normalization([5.0], 3.0, 4.0, 10.0, 7.0, 0.0, true)
      #   # => [17.0]
      def batch_norm_with_global_normalization(input, mean, variance, beta, gamma, variance_epsilon,
                                               scale_after_normalization)
        scale = scale_after_normalization ? gamma : nil
        batch_normalization(input, mean, variance, beta, scale, variance_epsilon)
      end

      # Divides each element of `[batch, height, width, channels]` by `(bias + alpha * sum)**beta`.
      # The sum is that of the squares of the pixel's channels, up to `depth_radius:` to either
      # side.
      #
      # @example
      #   Tf::NN.local_response_normalization([[[[3.0, 4.0]]]], bias: 0) # => [[[[0.6, 0.8]]]]
      def local_response_normalization(input, depth_radius: 5, bias: 1, alpha: 1, beta: 0.5)
        op(:LRN, input, depth_radius:, bias:, alpha:, beta:)
      end

      private

      def weighted_mean(values, weights, axis, keepdims:)
        total = Math.reduce_sum(values * weights, axis:, keepdims:)
        Math.divide_no_nan(total, Math.reduce_sum(weights, axis:, keepdims:))
      end
    end
  end
end
