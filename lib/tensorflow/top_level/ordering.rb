# frozen_string_literal: true

# Sorting, searching and counting.
module TensorFlow
  Unique = results(:y, :idx)
  UniqueWithCounts = results(:y, :idx, :count)
  private_constant :Unique, :UniqueWithCounts

  class << self
    def sort(values, axis: -1, direction: "ASCENDING") = sorted(values, axis, direction, :values)

    # Always stable.
    def argsort(values, axis: -1, direction: "ASCENDING", stable: false) # rubocop:disable Lint/UnusedMethodArgument
      sorted(values, axis, direction, :indices)
    end

    def searchsorted(sorted_sequence, values, side: "left", out_type: :int32)
      sequence, values = unify(sorted_sequence, values).map { |x| ranked(x, 1.., "each input of searchsorted") }
      rows = [sequence, values].map { |x| as_rows(x) }
      type = option(side, "side", "left", "right") == "left" ? :LowerBound : :UpperBound
      reshape(op(type, *rows, out_type:), shape_of(values))
    end

    def unique(x, out_idx: :int32) = Unique.new(op(:Unique, x, out_idx:))
    def unique_with_counts(x, out_idx: :int32) = UniqueWithCounts.new(op(:UniqueWithCounts, x, out_idx:))

    def histogram_fixed_width(values, value_range, nbins: 100, dtype: :int32)
      op(:HistogramFixedWidth, values, value_range, nbins, dtype:)
    end

    def histogram_fixed_width_bins(values, value_range, nbins: 100, dtype: :int32)
      values, bounds = unify(values, value_range)
      low, high = unstack(bounds, num: 2)
      check((low < high) & (tensor(nbins) > 0), "value_range must rise, and nbins must be positive")
      position = truediv(values - low, high - low)
      bins = cast(nbins, position.dtype)
      cast(clip_by_value(floor(position * bins), 0, bins - 1), dtype)
    end

    private

    def sorted(values, axis, direction, part)
      values = tensor(values)
      ascending = option(direction, "direction", "ASCENDING", "DESCENDING") == "ASCENDING"
      # Inverting the bits reverses the order of integers, with no overflow at the minimum.
      reverse_order = ->(x) { op(integer?(x) ? :Invert : :Neg, x) }
      flip = ascending ? reverse_order : :itself.to_proc
      along_last_axis(values, axis) do |rows|
        top = Tf::Math.top_k(flip.call(rows), k: dims(rows).last)
        part == :values ? flip.call(top.values) : top.indices
      end
    end
  end
end
