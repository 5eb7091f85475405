# frozen_string_literal: true

module TensorFlow
  module Keras
    module Charts
      # One or two curves on shared axes. A place on an axis is a fraction from 0 to 1.
      class Chart
        VALUE_TICKS = 5

        attr_reader :curves

        def initialize(training, validation)
          @curves = [training, validation].compact
          epochs, values = @curves.flat_map(&:points).transpose
          @first, @last = epochs.minmax
          # Rationals, since the distance between two Floats may overflow.
          @low, @high = values.select(&:finite?).minmax.map { |value| value&.to_r }
        end

        # The places of the points of each of the curve's runs.
        def lines(curve)
          curve.runs.map { |run| run.map { |epoch, value| [across(epoch), up(value)] } }
        end

        # Pairs of a place and a label, with as many digits as tell the labels apart.
        def value_ticks
          return [] unless @low
          return [[0.5, format("%.4g", @low.to_f)]] if @low == @high

          places = (0...VALUE_TICKS).map { |index| Rational(index, VALUE_TICKS - 1) }
          values = places.map { |place| (@low + (place * (@high - @low))).to_f }
          choices = (3..9).map { |digits| values.map { |value| format("%.#{digits}g", value) } }
          places.zip(choices.find { |labels| labels == labels.uniq } || choices.first)
        end

        # At most `count` pairs of a place and a label, at round epochs.
        def epoch_ticks(count)
          steps = (0..).lazy.flat_map { |power| [1, 2, 5].map { |digit| digit * (10**power) } }
          step = steps.find { |size| (@last - @first) / size < count }
          round = ((@first / step) * step).step(@last, step).select { _1 - @first > step / 2 }
          [@first, *round].map { |epoch| [across(epoch), epoch.to_s] }
        end

        private

        def across(epoch) = @first == @last ? 0.5 : (epoch - @first).fdiv(@last - @first)
        def up(value) = @low == @high ? 0.5 : ((value.to_r - @low) / (@high - @low)).to_f
      end
    end
  end
end
