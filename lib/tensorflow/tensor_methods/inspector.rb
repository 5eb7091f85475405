# frozen_string_literal: true

require_relative "element_format"

module TensorFlow
  module TensorMethods
    # Prints a tensor in aligned columns, reading only the elements that it shows.
    class Inspector
      MAX_ELEMENTS = 1000
      EDGE_ITEMS = 3
      LINE_WIDTH = 100
      # A vector of up to this many elements is not padded into columns.
      SHORT_VECTOR = 10

      def initialize(tensor)
        @tensor = tensor
        @shape = tensor.shape
      end

      def describe(title)
        head = "#<#{title} shape=#{@shape} dtype=#{@tensor.dtype.inspect}"
        return "#{head}>" unless ElementFormat.readable?(@tensor.dtype)

        lines = @shape.include?(0) ? ["[]"] : body
        fits_beside = lines.size == 1 && head.size + lines.first.size < LINE_WIDTH
        return "#{head} #{lines.first}>" if fits_beside

        "#{[head, *indent(lines, "  ")].join("\n")}>"
      end

      private

      def body
        @shown = shown_indices
        elements = Native.excerpt(@tensor, @shown)
        cells = Dispatch::Structure.map(elements) { |item| ElementFormat.call(item, @tensor.dtype) }
        in_columns = @shape.size > 1 || @shape.sum > SHORT_VECTOR
        @cell_width = in_columns ? Dispatch::Structure.flatten(cells).map(&:size).max : 0
        render(cells, 0)
      end

      # For each axis, some from its start and some from its end.
      def shown_indices
        @shape.zip(shown_counts).map do |size, count|
          from_end = count / 2
          [*0...(count - from_end), *(size - from_end)...size]
        end
      end

      def shown_counts
        return @shape if @tensor.element_count <= MAX_ELEMENTS

        counts = @shape.map { |size| [size, 2 * EDGE_ITEMS].min }
        # While the edges alone are too many, the axes go down to two and then to one, outer first.
        [2, 1].each do |limit|
          counts.each_index do |axis|
            counts[axis] = [counts[axis], limit].min if counts.reduce(:*) > MAX_ELEMENTS
          end
        end
        counts
      end

      # The lines for the cells from this axis inwards.
      def render(cells, axis)
        return [pad(cells)] if axis == @shape.size

        blocks = cells.map { |cell| render(cell, axis + 1) }
        blocks.insert((blocks.size + 1) / 2, ["..."]) if @shown[axis].size < @shape[axis]
        blocks[..-2].each { |lines| lines[-1] += "," }
        bracket(arrange(blocks, axis))
      end

      def pad(cell) = @tensor.dtype == :string ? cell : cell.rjust(@cell_width)

      # Elements go side by side, rows below each other, and matrices with a blank line between.
      def arrange(blocks, axis)
        case @shape.size - axis
        when 1 then wrap(blocks.flatten)
        when 2 then blocks.flatten
        else blocks.flat_map { |lines| [*lines, ""] }[..-2]
        end
      end

      def wrap(words)
        # What is left beside the indent and the brackets.
        room = LINE_WIDTH - @shape.size - 4
        words.drop(1).each_with_object(words.first(1)) do |word, lines|
          if lines.last.size + word.size < room
            lines[-1] += " #{word}"
          else
            lines << word
          end
        end
      end

      def bracket(lines)
        first, *rest = lines
        result = ["[#{first}", *indent(rest, " ")]
        result[-1] += "]"
        result
      end

      def indent(lines, spaces) = lines.map { |line| line.empty? ? line : "#{spaces}#{line}" }
    end
  end
end
