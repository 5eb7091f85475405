# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps whose elements come from several pipelines.
    class Pipeline
      extend Dispatch::Support

      def self.concatenate(parts)
        merge(parts, max_size: -> { parts.sum(&:max_size) }) do |datasets, attrs|
          op(:ConcatenateDataset, *datasets, attrs)
        end
      end

      # A pipeline whose spec covers those of the parts. The block gets their TensorFlow datasets,
      # and then what a recipe gets.
      def self.merge(parts, max_size:)
        spec = SharedSpec.of(parts.map(&:spec))
        parts = parts.map { |part| part.ordered_like(spec) }
        new(spec, parts.map(&:steps).max + 1, max_size:) do |attrs, pass|
          yield parts.map { |part| part.build(pass) }, attrs, pass
        end
      end

      attr_reader :steps

      # TensorFlow knows an element only as a flat list, so two Hashes need their keys in one order.
      def ordered_like(spec)
        places = Dispatch::Composites.flatten(@spec).each_index.to_a
        numbered = Dispatch::Composites.pack(@spec, places)
        return self if Dispatch::Composites.flatten_like(spec, numbered) == places

        map(->(element) { Dispatch::Structure.flatten_like(spec, element) }, nil, spec:)
      end
    end
  end
end
