# frozen_string_literal: true

# Distinct values and histograms.
module TensorFlow
  Unique = results(:y, :idx)
  UniqueWithCounts = results(:y, :idx, :count)
  private_constant :Unique, :UniqueWithCounts

  class << self
    # Returns the distinct elements of a vector in order of first appearance, and for each element
    # of `x` its index among them, of the dtype `out_idx:`. The pair also answers to `y` and `idx`.
    #
    # @example
    #   values, indices = Tf.unique([7, 5, 7])
    #   values  # => [7, 5]
    #   indices # => [0, 1, 0]
    def unique(x, out_idx: :int32) = Unique.new(op(:Unique, x, out_idx:))

    # As `unique`, with a third tensor, `count`, that says how often each distinct element occurs.
    #
    # @example
    #   Tf.unique_with_counts([7, 5, 7]).count # => [2, 1]
    def unique_with_counts(x, out_idx: :int32)
      UniqueWithCounts.new(op(:UniqueWithCounts, x, out_idx:))
    end

    # A vector that counts the values in each of `nbins:` equal bins, which span the pair
    # `value_range`. A value outside the range counts in the first or the last bin.
    #
    # @example
    #   Tf.histogram_fixed_width([-1.0, 0.5, 2.5, 9.0], [0.0, 3.0], nbins: 3) # => [2, 0, 2]
    def histogram_fixed_width(values, value_range, nbins: 100, dtype: :int32)
      op(:HistogramFixedWidth, values, value_range, nbins, dtype:)
    end

    # For each value, the index of the bin that `histogram_fixed_width` counts it in.
    #
    # @example
    #   Tf.histogram_fixed_width_bins([-1.0, 1.5, 9.0], [0.0, 3.0], nbins: 3) # => [0, 1, 2]
    def histogram_fixed_width_bins(values, value_range, nbins: 100, dtype: :int32)
      values, bounds = unify(values, value_range)
      low, high = unstack(bounds, num: 2)
      check((low < high) & (tensor(nbins) > 0), "value_range must rise, and nbins must be positive")
      position = truediv(values - low, high - low)
      bins = cast(nbins, position.dtype)
      cast(clip_by_value(floor(position * bins), 0, bins - 1), dtype)
    end
  end
end
