# frozen_string_literal: true

require_relative "element_format"

module TensorFlow
  module TensorMethods
    # Prints a tensor in aligned columns, reading only the elements that it shows.
    class Inspector
      BUDGET = 1000
      EDGE_ITEMS = 3
      WIDTH = 100

      def initialize(tensor)
        @tensor = tensor
        @shape = tensor.shape
      end

      def describe(title)
        head = "#<#{title} shape=#{@shape} dtype=#{@tensor.dtype.inspect}"
        return "#{head}>" unless ElementFormat.readable?(@tensor.dtype)

        lines = @shape.include?(0) ? ["[]"] : body
        return "#{head} #{lines.first}>" if lines.size == 1 && head.size + lines.first.size < WIDTH

        "#{[head, *lines.map { |line| line.empty? ? line : "  #{line}" }].join("\n")}>"
      end

      private

      def body
        @picks = picks
        cells = Dispatch::Structure.map(Native.excerpt(@tensor, @picks)) { |element| ElementFormat.call(element, @tensor.dtype) }
        @width = @shape.size > 1 || @shape.sum > 10 ? Dispatch::Structure.flatten(cells).map(&:size).max : 0
        render(cells, 0)
      end

      # The indices to show along each axis. If the ends alone exceed the budget, the outer axes give up more.
      def picks
        counts = @tensor.element_count <= BUDGET ? @shape : @shape.map { |size| [size, 2 * EDGE_ITEMS].min }
        [2, 1].product([*counts.each_index]) do |fewer, axis|
          counts[axis] = [counts[axis], fewer].min if counts.reduce(:*) > BUDGET
        end
        @shape.zip(counts).map { |size, count| [*0...((count + 1) / 2), *(size - (count / 2))...size] }
      end

      def render(cells, axis)
        return [@tensor.dtype == :string ? cells : cells.rjust(@width)] if axis == @shape.size

        blocks = cells.map { |cell| render(cell, axis + 1) }
        blocks.insert((blocks.size + 1) / 2, ["..."]) if @picks[axis].size < @shape[axis]
        blocks[..-2].each { |lines| lines[-1] += "," }
        bracket(axis == @shape.size - 1 ? wrap(blocks.flatten) : stack(blocks, axis))
      end

      def wrap(words)
        words.drop(1).each_with_object(words.first(1)) do |word, lines|
          lines.last.size + word.size + @shape.size + 4 < WIDTH ? lines[-1] += " #{word}" : lines << word
        end
      end

      def stack(blocks, axis) = axis == @shape.size - 2 ? blocks.flatten : blocks.flat_map { [*_1, ""] }[..-2]

      def bracket(lines)
        first, *rest = lines
        ["[#{first}", *rest.map { |line| line.empty? ? line : " #{line}" }].tap { |all| all[-1] += "]" }
      end
    end
  end
end
