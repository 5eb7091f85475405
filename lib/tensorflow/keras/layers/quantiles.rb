# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Estimates quantiles in bounded memory. It keeps about `1 / epsilon` sorted values, each with
      # the number of samples that it stands for. It rounds where Keras does, so both find the same
      # boundaries.
      class Quantiles
        def initialize(epsilon)
          @epsilon = epsilon
          @points = []
        end

        # Takes a flat Array of numbers.
        def add(values)
          sorted = values.sort
          stride = [sorted.size / (1.0 / @epsilon), 1].max
          places = (stride - 1).to_i.step(sorted.size - 1, stride.to_i)
          picked = places.map { |place| [sorted[place], single(stride)] }
          merged = (picked + @points).sort_by.with_index { |(value, _), place| [value, place] }
          @points = thinned(merged, @epsilon)
        end

        # The values that cut all samples so far into `count` bins of about one size.
        def boundaries(count)
          Backend.invalid!("there is no data to adapt to") if @points.empty?

          thinned(@points, 1.0 / count).map(&:first)[...-1]
        end

        private

        def single(number) = [number].pack("f").unpack1("f")

        # One point for each `share` of the samples.
        def thinned(points, share)
          return points if points.size * share < 1

          values, weights = points.transpose
          total = 0
          totals = weights.map { |weight| total = single(total + weight) }
          ranks = totals.map { |so_far| single(so_far / total) }
          wanted = Array.new((1.0 / share).ceil) { |index| share + (index * share) }
          reached = wanted.map { |rank| interpolate(rank, ranks, totals) }
          wanted.zip(reached, [0, *reached]).map do |rank, upto, before|
            [single(interpolate(rank, ranks, values)), single(upto - before)]
          end
        end

        def interpolate(x, xs, ys)
          right = xs.bsearch_index { |known| known > x }
          return ys.last unless right
          return ys.first if right.zero?

          left = right - 1
          slope = (ys[right] - ys[left]) / (xs[right] - xs[left])
          ys[left] + (slope * (x - xs[left]))
        end
      end
      private_constant :Quantiles
    end
  end
end
