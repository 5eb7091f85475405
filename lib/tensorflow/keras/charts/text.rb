# frozen_string_literal: true

module TensorFlow
  module Keras
    module Charts
      # A chart for a terminal. It is drawn in ASCII without colour, so it also reads in a log.
      class Text
        # Each of the five ticks falls on a row.
        ROWS = 13
        MARKS = %w[* o].freeze
        BOTH = "#"
        COLUMNS_PER_TICK = 12

        def initialize(chart, columns, ascii)
          @chart = chart
          @columns = columns
          @ascii = ascii
          @labels = chart.value_ticks.to_h.transform_keys { |place| row(place) }
          @margin = @labels.values.map(&:size).max || 0
          @width = columns - @margin - 2
        end

        def to_s
          rows = grid.each_with_index.map do |cells, index|
            "#{@labels.fetch(index, "").rjust(@margin)} |#{cells.join}".rstrip
          end
          indent = " " * @margin
          axis = ["#{indent} +#{"-" * @width}", "#{indent}  #{epoch_labels}".rstrip]
          [*legend, *rows, *axis, "epoch".rjust(@columns)].join("\n")
        end

        private

        def row(place) = ((1 - place) * (ROWS - 1)).round
        def column(place) = (place * (@width - 1)).round

        def legend
          @chart.curves.zip(MARKS).map do |curve, mark|
            name = DisplayText.safe(curve.name, ascii: @ascii)
            name = DisplayText.truncate(name, [@columns - curve.summary.size - 4, 10].max)
            DisplayText.truncate("#{mark} #{name}: #{curve.summary}", @columns)
          end
        end

        def grid
          cells = Array.new(ROWS) { [" "] * @width }
          @chart.curves.zip(MARKS) do |curve, mark|
            @chart.lines(curve).flat_map { |line| cells_of(line) }.uniq.each do |x, y|
              cells[y][x] = cells[y][x] == " " ? mark : BOTH
            end
          end
          cells
        end

        # Every point is drawn, so no spike is lost, and so is each column between two points.
        def cells_of(line)
          points = line.map { |across, up| [column(across), up] }
          between = points.each_cons(2).flat_map do |(left, from), (right, to)|
            (left + 1...right).map { |x| [x, from + ((to - from) * (x - left) / (right - left))] }
          end
          (points + between).map { |x, up| [x, row(up)] }
        end

        def epoch_labels
          ticks = @chart.epoch_ticks([@width / COLUMNS_PER_TICK, 2].max)
          ticks.each_with_object(+"") do |(place, label), line|
            start = [[column(place) - (label.size / 2), 0].max, @width - label.size].min
            line << label.rjust(start + label.size - line.size) if start > line.size || start.zero?
          end
        end
      end
    end
  end
end
