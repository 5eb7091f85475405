# frozen_string_literal: true

module TensorFlow
  module Keras
    module Charts
      # A chart in an SVG file, where the charts stand one below the other. Sizes are in pixels.
      class Svg
        HEIGHT = 300
        TOP = 56
        BOTTOM = 252
        LEFT = 84
        RIGHT_MARGIN = 28
        # Blue and orange differ for colour-blind readers too, and the dashes in print.
        COLOURS = %w[#0072b2 #d55e00].freeze
        DASHES = ["none", "6 3"].freeze
        # A longer line has no dot at each point.
        MAX_DOTS = 40
        PIXELS_PER_COLUMN = 8
        PIXELS_PER_TICK = 70

        def self.document(charts, width)
          height = charts.size * HEIGHT
          groups = charts.each_with_index.map do |chart, index|
            %(<g transform="translate(0 #{index * HEIGHT})">\n#{new(chart, width)}\n</g>)
          end
          <<~SVG
            <svg xmlns="http://www.w3.org/2000/svg" width="#{width}" height="#{height}"
                 viewBox="0 0 #{width} #{height}" font-family="sans-serif" font-size="12">
            <rect width="100%" height="100%" fill="white"/>
            #{groups.join("\n")}
            </svg>
          SVG
        end

        def initialize(chart, width)
          @chart = chart
          @right = width - RIGHT_MARGIN
        end

        def to_s
          curves = @chart.curves.each_with_index.map do |curve, index|
            [legend(curve, index), @chart.lines(curve).map { |line| stroke(line, index) }]
          end
          [value_axis, epoch_axis, curves].flatten.join("\n")
        end

        private

        def x(place) = (LEFT + (place.to_f * (@right - LEFT))).round(2)
        def y(place) = (BOTTOM - (place.to_f * (BOTTOM - TOP))).round(2)

        def text(x, y, anchor, words)
          %(<text x="#{x}" y="#{y}" text-anchor="#{anchor}">#{words.encode(xml: :text)}</text>)
        end

        def polyline(points, colour, dashes = "none", width = 1)
          %(<polyline points="#{points.map { _1.join(",") }.join(" ")}" fill="none" ) +
            %(stroke="#{colour}" stroke-width="#{width}" stroke-dasharray="#{dashes}" ) +
            %(stroke-linejoin="round"/>)
        end

        def value_axis
          @chart.value_ticks.map do |place, label|
            [polyline([[LEFT, y(place)], [@right, y(place)]], "#ddd"),
             text(LEFT - 8, y(place) + 4, "end", label)]
          end
        end

        def epoch_axis
          ticks = @chart.epoch_ticks((@right - LEFT) / PIXELS_PER_TICK).map do |place, label|
            text(x(place), BOTTOM + 18, "middle", label)
          end
          [polyline([[LEFT, TOP], [LEFT, BOTTOM], [@right, BOTTOM]], "#555"), ticks,
           text(x(0.5), BOTTOM + 36, "middle", "epoch")]
        end

        def legend(curve, index)
          level = 20 + (18 * index)
          room = ((@right - LEFT - 32) / PIXELS_PER_COLUMN) - curve.summary.size
          name = DisplayText.truncate(DisplayText.safe(curve.name), [room, 10].max)
          [polyline([[LEFT, level], [LEFT + 24, level]], COLOURS[index], DASHES[index], 2),
           text(LEFT + 32, level + 4, "start", "#{name}: #{curve.summary}")]
        end

        def stroke(line, index)
          points = line.map { |across, up| [x(across), y(up)] }
          dots = (points.size <= MAX_DOTS ? points : []).map do |x, y|
            %(<circle cx="#{x}" cy="#{y}" r="2.5" fill="#{COLOURS[index]}"/>)
          end
          [polyline(points, COLOURS[index], DASHES[index], 2), dots]
        end
      end
    end
  end
end
