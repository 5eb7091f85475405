# frozen_string_literal: true

module TensorFlow
  # Moments and normalisation.
  module NN
    class << self
      # Returns the mean and the variance. `shift:` cannot change either.
      def moments(x, axes, shift: nil, keepdims: false) # rubocop:disable Lint/UnusedMethodArgument
        x = inexact(x)
        wide = x.dtype == :half ? cast_to(x, :float) : x
        mean = Math.reduce_mean(wide, axis: axes, keepdims: true)
        variance = Math.reduce_mean(Math.squared_difference(wide, mean), axis: axes, keepdims:)
        [Tf.reshape(mean, shape_of(variance)), variance].map { |moment| cast_to(moment, x.dtype) }
      end

      def weighted_moments(x, axes, frequency_weights, keepdims: false)
        x = inexact(x)
        weights = cast_to(frequency_weights, x.dtype) + Tf.zeros_like(x)
        average = lambda do |values, keep|
          Math.divide_no_nan(*[values * weights, weights].map { Math.reduce_sum(_1, axis: axes, keepdims: keep) })
        end
        [average.call(x, keepdims), average.call(Math.squared_difference(x, average.call(x, true)), keepdims)]
      end

      # Returns the count, the sums of the values and of their squares, and the shift.
      def sufficient_statistics(x, axes, shift: nil, keepdims: false)
        x = inexact(x)
        axes = axes_in(axes, rank_of(x)).uniq
        shift &&= unify(shift, x).first
        shifted = shift ? x - shift : x
        sums = [shifted, shifted * shifted].map { |values| Math.reduce_sum(values, axis: axes, keepdims:) }
        [cast_to(product(dims(x).values_at(*axes)), x.dtype), *sums, shift]
      end

      def normalize_moments(counts, mean_ss, variance_ss, shift)
        mean_ss, variance_ss, counts = unify(inexact(mean_ss), variance_ss, counts)
        mean = mean_ss / counts
        [shift ? mean + shift : mean, (variance_ss / counts) - (mean * mean)]
      end

      # `offset` and `scale` may be nil.
      def batch_normalization(x, mean, variance, offset, scale, variance_epsilon)
        x = inexact(x)
        variance = tensor(variance, (x.dtype unless tensor?(variance)))
        factor = Math.rsqrt(variance + variance_epsilon)
        factor *= scale if scale
        shift = offset ? Math.subtract(offset, factor * mean) : -(factor * mean)
        (x * cast_to(factor, x.dtype)) + cast_to(shift, x.dtype)
      end

      def batch_norm_with_global_normalization(input, mean, variance, beta, gamma, variance_epsilon,
                                               scale_after_normalization)
        batch_normalization(input, mean, variance, beta, (gamma if scale_after_normalization), variance_epsilon)
      end

      def local_response_normalization(input, depth_radius: 5, bias: 1, alpha: 1, beta: 0.5)
        op(:LRN, input, depth_radius:, bias:, alpha:, beta:)
      end
    end
  end
end
