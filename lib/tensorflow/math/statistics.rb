# frozen_string_literal: true

module TensorFlow
  # Spread and counts.
  module Math
    class << self
      # The variance along `axis:`, with the options of `reduce_sum`. It divides by the number of
      # elements, and not by one less. An integer tensor raises, and a complex one gives real
      # numbers.
      #
      # @example
      #   Tf::Math.reduce_variance([1, 2, 3, 4]) # => 1.25
      def reduce_variance(input_tensor, axis: nil, keepdims: false)
        x = inexact(input_tensor)
        unless float?(x) || complex?(x)
          invalid!("a variance needs a float or complex tensor, got #{x.dtype}; use Tf.cast")
        end
        deviation = x - reduce_mean(x, axis:, keepdims: true)
        reduce_mean(real(deviation * conj(deviation)), axis:, keepdims:)
      end

      # The standard deviation along `axis:`, which is the square root of `reduce_variance`.
      #
      # @example
      #   Tf::Math.reduce_std([[1, 3], [0, 10]], axis: 1) # => [1.0, 5.0]
      def reduce_std(input_tensor, axis: nil, keepdims: false)
        sqrt(reduce_variance(input_tensor, axis:, keepdims:))
      end

      # The number of elements along `axis:` that are not 0, false or the empty string, with the
      # options of `reduce_sum`. `dtype:` is that of the counts.
      #
      # @example
      #   Tf::Math.count_nonzero([[0, 7], [3, 4]], axis: 1) # => [1, 2]
      #   Tf::Math.count_nonzero(["", "a"]) # => 1
      def count_nonzero(input, axis: nil, keepdims: nil, dtype: :int64)
        x = tensor(input)
        nonzero = x.ne(Tf.zeros([], dtype: x.dtype))
        counts = reduce_sum(cast_to(nonzero, :int64), axis:, keepdims:)
        Tf.cast(counts, dtype)
      end

      # The share of all elements that are 0, as one float. An empty tensor gives NaN.
      #
      # @example
      #   Tf::Math.zero_fraction([0, 0, 0, 5]) # => 0.75
      def zero_fraction(value)
        size = Tf.size(value, out_type: :int64)
        zeros = size - count_nonzero(value)
        cast_to(zeros, :float) / cast_to(size, :float)
      end

      # How often each integer from 0 to the greatest occurs in `arr`. A negative one raises.
      #
      # - `weights:` has the shape of `arr`. Each element then adds its weight instead of 1, and the
      #   result has the weights' dtype instead of `dtype:`.
      # - `minlength:` adds empty bins up to that number. `maxlength:` drops the bins beyond it.
      # - `axis: -1` counts each row of a matrix by itself. With nil or 0, all elements count
      #   together.
      # - `binary_output:` gives 1 for each integer that occurs at all, and takes no weights.
      #
      # @example
      #   Tf::Math.bincount([1, 1, 3]) # => [0, 2, 0, 1]
      #   Tf::Math.bincount([1, 1, 0], weights: [0.5, 1.0, 2.0]) # => [2.0, 1.5]
      #   Tf::Math.bincount([[0, 0], [0, 1]], axis: -1) # => [[2, 0], [1, 1]]
      def bincount(arr, weights: nil, minlength: nil, maxlength: nil, dtype: :int32, axis: nil,
                   binary_output: false)
        invalid!("weights: and binary_output: exclude each other") if weights && binary_output
        invalid!("axis must be nil, 0 or -1, got #{brief(axis)}") unless [nil, 0, -1].include?(axis)
        values = Tf.convert_to_tensor(arr, dtype_hint: :int32)
        weights &&= tensor(weights)
        same_shape!(values, weights, "arr and weights") if weights
        unless axis == -1
          values = Tf.reshape(values, [-1])
          weights &&= Tf.reshape(weights, [-1])
        end
        bins = number_of_bins(values, minlength, maxlength)
        # Empty weights tell the op to count, in their dtype.
        op(:DenseBincount, values, bins, weights || tensor([], dtype), binary_output:)
      end

      # A square matrix that counts the examples of each true class (the row) and predicted class
      # (the column). `labels` and `predictions` are vectors of class indices.
      #
      # Without `num_classes:`, the matrix ends at the greatest index that occurs. With `weights:`,
      # each example adds its weight instead of 1. Weights are cast to `dtype:` first, so fractions
      # need `dtype: :float`.
      #
      # @example
      #   Tf::Math.confusion_matrix([0, 0, 1], [0, 1, 1]) # => [[1, 1], [0, 1]]
      def confusion_matrix(labels, predictions, num_classes: nil, weights: nil, dtype: :int32)
        labels = class_indices(labels)
        cells = Tf.stack([labels, class_indices(predictions)], axis: 1)
        check(cells >= 0, "labels and predictions must not be negative")
        size = num_classes ? cast_to(num_classes, :int64) : reduce_max(cells) + 1
        amounts = weights ? Tf.cast(weights, dtype) : Tf.ones_like(labels, dtype:)
        Tf.scatter_nd(cells, amounts, [size, size])
      end

      private

      def number_of_bins(values, minlength, maxlength)
        # The maximum of no values is far below -1.
        bins = maximum(reduce_max(values), -1) + 1
        bins = maximum(bins, cast_to(minlength, bins.dtype)) if minlength
        maxlength ? minimum(bins, cast_to(maxlength, bins.dtype)) : bins
      end

      # An int64 vector, from a vector or from a matrix of one column.
      def class_indices(classes)
        classes = cast_to(classes, :int64)
        one_column = classes.shape&.drop(1) == [1]
        ranked(one_column ? classes[true, 0] : classes, 1, "labels and predictions")
      end
    end
  end
end
