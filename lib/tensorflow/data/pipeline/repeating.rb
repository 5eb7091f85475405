# frozen_string_literal: true

module TensorFlow
  module Data
    # The step that goes through the elements again.
    class Pipeline
      # So many empty rounds of a repeat end soon enough by themselves.
      MAX_UNCHECKED_ROUNDS = 2**16

      def repeat(count)
        times = count.negative? ? Float::INFINITY : count
        derive(max_size: -> { product_of_sizes(max_size, times) }) do |attrs, pass|
          source = build(pass)
          elements = cardinality(source) if count > 1
          # The cardinality alone does not tell, since a file cache may outlive its source.
          next op(:RepeatDataset, source, 1, attrs) if elements&.zero? && max_size.zero?

          # TensorFlow opens an empty dataset `count` times.
          may_spin = count > MAX_UNCHECKED_ROUNDS && !elements&.positive?
          source = CancellationPoint.after(source, attrs) if may_spin && pass
          op(:RepeatDataset, source, count, attrs)
        end
      end
    end
  end
end
