# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Photos
      # How the pixels along one axis of a resized photo are mixed from the original ones.
      #
      # The reference, torchvision, rounds the weights to 16-bit fixed point. Other weights would
      # move some pixels by a level, which shows in a model's scores.
      class Axis
        # How far each filter reaches, in pixels of the coarser of the two photos.
        REACH = {bilinear: 1, bicubic: 2}.freeze
        WEIGHT_LIMIT = 2**15
        MOST_BITS = 22

        # `kept` is the Range of the resized pixels that a crop leaves.
        attr_reader :kept

        def initialize(filter, original, resized, kept)
          @filter = filter
          @original = original
          @resized = resized
          @kept = kept
          @step = original.fdiv(resized)
          @spread = [@step, 1.0].max
          @weights = Hash.new { |known, place| known[place] = weights_of(place) }
        end

        def unchanged? = @original == @resized

        # The Range of the original pixels that count for the resized ones in `places`.
        def sources(places = kept)
          unchanged? ? places : window(places.min).begin...window(places.max).end
        end

        # A row for each of `places`, with a weight for each of their sources.
        def matrix(places)
          all = sources(places)
          places.map do |place|
            own = window(place)
            rounded = @weights[place].map { |weight| (weight * unit).round / unit }
            ([0.0] * (own.begin - all.begin)) + rounded + ([0.0] * (all.end - own.end))
          end
        end

        private

        def centre(place) = @step * (place + 0.5)

        def window(place)
          reach = REACH[@filter] * @spread
          first = [(centre(place) - reach + 0.5).to_i, 0].max
          first...[(centre(place) + reach + 0.5).to_i, @original].min
        end

        def weights_of(place)
          middle = centre(place)
          shrink = 1 / @spread
          heights = window(place).map { |source| height(((source - middle + 0.5) * shrink).abs) }
          total = heights.reduce(:+)
          heights.map { |height| height / total }
        end

        # A triangle, or Keys's cubic with a = -0.5.
        def height(x)
          return 0.0 if x >= REACH[@filter]
          return 1 - x if @filter == :bilinear

          x < 1 ? (((1.5 * x) - 2.5) * x * x) + 1 : (((((x - 5) * x) + 8) * x) - 4) * -0.5
        end

        # The largest power of two by which every weight, cropped or not, still fits.
        def unit
          @unit ||= begin
            # In an enlargement the largest is at the edge, so a long strip needs no search.
            places = @resized > @original ? [0] : 0...@resized
            largest = places.map { |place| @weights[place].max }.max
            2.0**MOST_BITS.downto(0).find { |bits| (largest * (2**bits)).round < WEIGHT_LIMIT }
          end
        end
      end
    end
  end
end
