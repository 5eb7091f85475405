# frozen_string_literal: true

module TensorFlow
  # Spread and counts.
  module Math
    class << self
      def reduce_variance(input_tensor, axis: nil, keepdims: false)
        x = inexact(input_tensor)
        unless float?(x) || complex?(x)
          invalid!("a variance needs a float or complex tensor, got #{x.dtype}; use Tf.cast")
        end
        deviation = x - reduce_mean(x, axis:, keepdims: true)
        reduce_mean(real(deviation * conj(deviation)), axis:, keepdims:)
      end

      def reduce_std(input_tensor, axis: nil, keepdims: false) = sqrt(reduce_variance(input_tensor, axis:, keepdims:))

      def count_nonzero(input, axis: nil, keepdims: nil, dtype: :int64)
        x = tensor(input)
        Tf.cast(reduce_sum(cast_to(x.ne(Tf.zeros([], dtype: x.dtype)), :int64), axis:, keepdims:), dtype)
      end

      def zero_fraction(value)
        size = Tf.size(value, out_type: :int64)
        cast_to(size - count_nonzero(value), :float) / cast_to(size, :float)
      end

      # `axis: -1` counts each row of a matrix by itself.
      def bincount(arr, weights: nil, minlength: nil, maxlength: nil, dtype: :int32, axis: nil, binary_output: false)
        invalid!("weights: and binary_output: exclude each other") if weights && binary_output
        invalid!("axis must be nil, 0 or -1, got #{brief(axis)}") unless [nil, 0, -1].include?(axis)
        values = Tf.convert_to_tensor(arr, dtype_hint: :int32)
        same_shape!(values, weights = tensor(weights), "arr and weights") if weights
        values, weights = [values, weights].map { |x| x && Tf.reshape(x, [-1]) } unless axis == -1
        bins = bin_total(values, minlength, maxlength)
        op(:DenseBincount, values, bins, weights || tensor([], dtype), binary_output:)
      end

      def confusion_matrix(labels, predictions, num_classes: nil, weights: nil, dtype: :int32)
        labels, predictions = [labels, predictions].map do |classes|
          classes = cast_to(classes, :int64)
          ranked(classes.shape&.drop(1) == [1] ? classes[true, 0] : classes, 1, "labels and predictions")
        end
        pairs = Tf.stack([labels, predictions], axis: 1)
        check(pairs >= 0, "labels and predictions must not be negative")
        size = num_classes ? cast_to(num_classes, :int64) : reduce_max(pairs) + 1
        Tf.scatter_nd(pairs, weights ? Tf.cast(weights, dtype) : Tf.ones_like(labels, dtype:), [size, size])
      end

      private

      def bin_total(values, minlength, maxlength)
        total = maximum(reduce_max(values), -1) + 1
        total = maximum(total, cast_to(minlength, total.dtype)) if minlength
        maxlength ? minimum(total, cast_to(maxlength, total.dtype)) : total
      end
    end
  end
end
