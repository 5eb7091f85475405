# frozen_string_literal: true

module TensorFlow
  # Reductions and scans along axes.
  module Math
    TopK = results(:values, :indices)
    private_constant :TopK

    {
      sum: :Sum, mean: :Mean, prod: :Prod, max: :Max, min: :Min, all: :All, any: :Any, euclidean_norm: :EuclideanNorm
    }.each do |kind, type|
      define_singleton_method(:"reduce_#{kind}") do |input_tensor, axis: nil, keepdims: false|
        x = tensor(input_tensor)
        axis ||= x.shape ? x.shape.each_index.to_a : Tf.range(Tf.rank(x))
        keepdims ? op(type, x, axis, keep_dims: keepdims) : op(type, x, axis)
      end
    end

    {cumsum: :Cumsum, cumprod: :Cumprod, cumulative_logsumexp: :CumulativeLogsumexp}.each do |name, type|
      define_singleton_method(name) do |x, axis: 0, exclusive: false, reverse: false|
        op(type, x, axis, exclusive:, reverse:)
      end
    end

    class << self
      def argmax(input, axis: nil, output_type: :int64) = op(:ArgMax, input, axis || 0, output_type:)
      def argmin(input, axis: nil, output_type: :int64) = op(:ArgMin, input, axis || 0, output_type:)

      def top_k(input, k: 1, sorted: true, index_type: :int32) = TopK.new(op(:TopKV2, input, k, sorted:, index_type:))
      def in_top_k(targets, predictions, k) = op(:InTopKV2, predictions, targets, k)

      def reduce_logsumexp(input_tensor, axis: nil, keepdims: false)
        x = inexact(input_tensor)
        peak = reduce_max(x, axis:, keepdims: true)
        peak = Tf.stop_gradient(Tf.where(is_finite(peak), peak, 0))
        result = log(reduce_sum(exp(x - peak), axis:, keepdims:))
        result + Tf.reshape(peak, shape_of(result))
      end

      def l2_normalize(x, axis: nil, epsilon: 1e-12, dim: nil)
        x = inexact(x)
        squares = reduce_sum(real(x * conj(x)), axis: axis || dim, keepdims: true)
        x * cast_to(rsqrt(maximum(squares, epsilon)), x.dtype)
      end

      def is_non_decreasing(x) = in_order(x, :LessEqual)
      def is_strictly_increasing(x) = in_order(x, :Less)

      private

      def in_order(x, comparison)
        flat = Tf.reshape(x, [-1])
        reduce_all(op(comparison, flat[...-1], flat[1..]))
      end
    end
  end
end
