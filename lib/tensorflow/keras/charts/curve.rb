# frozen_string_literal: true

module TensorFlow
  module Keras
    module Charts
      # One figure over the epochs. A figure of several values, such as a score for each class, is
      # drawn as their mean.
      class Curve
        # `points` are pairs of an epoch and a Float, which is NaN where the figure was no number.
        attr_reader :name, :points

        def initialize(name, values, epochs)
          values = values.map { |value| value.is_a?(Tensor) ? value.value : value }
          numbers = values.map { |value| number(value) }
          @numeric = numbers.any?
          @name = values.any?(Array) ? "#{name} (mean)" : name
          @points = epochs.zip(numbers.map { |number| number || Float::NAN })
        end

        def numeric? = @numeric

        # The stretches between values that are not finite.
        def runs = @points.chunk { |_, value| value.finite? || nil }.map(&:last)

        # Its last value, and how many could not be drawn.
        def summary
          gaps = @points.count { |_, value| !value.finite? }
          "#{format("%.4g", @points.last.last)}#{" (#{gaps} not finite)" if gaps.positive?}"
        end

        private

        def number(value)
          items = [value].flatten
          return unless items.any? && items.all? { |item| item.is_a?(Numeric) && item.real? }

          items.sum(&:to_f) / items.size
        end
      end
    end
  end
end
