# frozen_string_literal: true

module TensorFlow
  module Data
    # The buckets of `bucket_by_sequence_length`, and which of them an element belongs in.
    class Buckets
      include Dispatch::Support

      # `padding` is nil where the elements are stacked as they are.
      attr_reader :batch_sizes, :padding

      def self.single(size, padding) = new(->(_) { 0 }, [], [size], padding:, to_boundary: false)

      def initialize(length, boundaries, batch_sizes, padding:, to_boundary:)
        @length = length
        @boundaries = integers(boundaries, "bucket_boundaries", min: 0)
        @batch_sizes = integers(batch_sizes, "bucket_batch_sizes", min: 1)
        @padding = padding
        @to_boundary = to_boundary
        check_counts
      end

      # The number of the element's bucket, and the element with its fixed sizes padded.
      def place(element)
        length = ranked(tensor(@length.call(element)), 0, "an element's length")
        invalid!("a length must be an integer, got #{length.dtype}") unless integer?(length)

        passed = tensor(@boundaries, :int64) <= cast_to(length, :int64)
        number = Tf.reduce_sum(cast_to(passed, :int64))
        [number, @padding ? @padding.apply(element, shapes(element, number)) : element]
      end

      private

      def integers(values, name, min:)
        values = known(values)
        invalid!("#{name} must be an Array, got #{brief(values)}") unless values.is_a?(Array)

        values.map { |value| Arguments.integer(value, "each of #{name}", min:) }
      end

      def check_counts
        invalid!("bucket_boundaries must rise") unless @boundaries == @boundaries.sort
        return if @batch_sizes.size == @boundaries.size + 1

        invalid!("bucket_batch_sizes needs one more entry than bucket_boundaries, " \
                 "got #{@batch_sizes.size} and #{@boundaries.size}")
      end

      def shapes(element, number)
        shapes = @padding.shapes(element)
        return shapes unless @to_boundary

        check(number < @boundaries.size,
              "with pad_to_bucket_boundary, each length must be below the last boundary")
        # The extra entry keeps the lookup in range, so that the check is what fails.
        longest = Tf.gather(tensor([*@boundaries, 1], :int32), number) - 1
        shapes = Dispatch::Structure.flatten(element).map(&:shape) unless @padding.sized?
        shapes.map { |shape| shape.map { |size| size || longest } }
      end
    end
    private_constant :Buckets
  end
end
