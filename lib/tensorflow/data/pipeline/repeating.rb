# frozen_string_literal: true

module TensorFlow
  module Data
    # The step that goes through the elements again.
    class Pipeline
      def repeat(count)
        times = count.negative? ? Float::INFINITY : count
        derive(max_size: -> { product_of_sizes(max_size, times) }) do |attrs, pass|
          op(:RepeatDataset, *source_and_rounds(count, pass), attrs)
        end
      end

      private

      def source_and_rounds(count, pass)
        return [build(pass), count] if count <= 1

        elements = size
        # The cardinality alone does not tell, since a file cache may outlive its source.
        return [build(pass), 1] if elements&.zero? && max_size.zero?

        # TensorFlow opens an empty dataset `count` times.
        [build_for_reads(elements&.positive? ? 1 : count, pass), count]
      end
    end
  end
end
