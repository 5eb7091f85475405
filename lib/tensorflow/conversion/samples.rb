# frozen_string_literal: true

module TensorFlow
  module Conversion
    # Made-up inputs for a signature, the same each time.
    class Samples
      # For the first axis, where it is open, and for each other open axis. A model may refuse the
      # earlier ones as too small for its windows. The last are for axes that must be equal.
      SIZES = [[1, 5], [3, 8], [2, 32], [1, 64], [3, 96], [2, 224], [1, 256], [4, 4], [2, 2]].freeze
      MAX_ELEMENTS = 1 << 24

      def initialize(signature)
        @specs = signature.inputs
        @draws = 0
      end

      # Yields a Hash of inputs for each of the sizes. Every other one has negative floats too.
      def each
        SIZES.each_with_index do |sizes, index|
          shapes = @specs.transform_values { |spec| filled(spec.shape, *sizes) }
          next if index.positive? && shapes.values.any? { |shape| count(shape) > MAX_ELEMENTS }

          yield shapes.to_h { |name, shape| [name, draw(shape, @specs[name].dtype, index.odd?)] }
        end
      end

      private

      def count(shape) = shape.reduce(1, :*)

      def filled(shape, first, other)
        shape.each_with_index.map { |size, axis| size || (axis.zero? ? first : other) }
      end

      # Integers are 0 or 1, which suits ids, classes and masks alike.
      def draw(shape, dtype, signed)
        sizes = Tf.constant(shape, dtype: :int32)
        share = Tf::RawOps.stateless_random_uniform(sizes, [@draws += 1, 0])
        return Tf.cast(share < 0.5, dtype) unless Dispatch::Support::FLOATS.include?(dtype)

        Tf.cast(signed ? (share * 2) - 1 : share, dtype)
      end
    end
  end
end
