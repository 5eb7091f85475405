# frozen_string_literal: true

module TensorFlow
  module Data
    # Cuts the elements of an engine into the windows of `window`.
    class Windowing
      def initialize(size, shift, stride, drop_remainder)
        @shift = shift
        @stride = stride
        @drop_remainder = drop_remainder
        # How many elements of the source a full window reaches over.
        @span = ((size - 1) * stride) + 1
      end

      def over(source)
        spec = Stream.declared_spec(source)
        WindowStream.new(-> { count(source.size) }) do |out|
          each_span(source) { |span| out << datasets(picked(span), spec) }
        end
      end

      private

      def count(elements)
        return elements unless elements&.finite?

        starts = @drop_remainder ? elements - @span + 1 : elements
        starts.positive? ? ((starts - 1) / @shift) + 1 : 0
      end

      def picked(span) = 0.step(span.size - 1, @stride).map { |index| span[index] }

      def each_span(source)
        held = []
        to_skip = 0
        source.each do |element|
          next to_skip -= 1 if to_skip.positive?
          next if (held << element).size < @span

          yield held
          to_skip = @shift - held.shift(@shift).size
        end
        until @drop_remainder || held.empty?
          yield held
          held.shift(@shift)
        end
      end

      # An element's structure, with a dataset in place of each tensor.
      def datasets(elements, spec)
        outline = Dispatch::Composites.outline(elements.first)
        specs = spec ? Dispatch::Structure.flatten_like(outline, spec) : []
        columns = Stacking.columns(elements, outline, "a window")
        datasets = columns.zip(specs).map do |items, item_spec|
          Dataset.new(Stream.new(item_spec) { |out| items.each { |item| out << item } })
        end
        Dispatch::Structure.pack(outline, datasets)
      end
    end
    private_constant :Windowing
  end
end
