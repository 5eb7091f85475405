# frozen_string_literal: true

module TensorFlow
  module Data
    # The spec that covers the elements of several datasets.
    module SharedSpec
      extend Dispatch::Support

      class << self
        def of(specs) = specs.reduce { |one, other| covering(one, other) }

        private

        def covering(one, other)
          counterparts = Dispatch::Composites.flatten_like(one, other)
          pairs = counterparts && Dispatch::Composites.flatten(one).zip(counterparts)
          unless pairs&.all? { |pair| alike?(*pair) }
            invalid!("the datasets' elements differ in structure or dtype: " \
                     "#{one.inspect} and #{other.inspect}")
          end

          Dispatch::Composites.pack(one, pairs.map { |pair| covering_item(*pair) })
        end

        def alike?(one, other) = other.instance_of?(one.class) && dtypes(one) == dtypes(other)
        def dtypes(spec) = Dispatch::Structure.flatten(spec).map(&:dtype)

        def covering_item(one, other)
          return one.covering(other) unless one.is_a?(TensorSpec)

          TensorSpec.new(Dispatch::Shapes.common(one.shape, other.shape), one.dtype)
        end
      end
    end
    private_constant :SharedSpec
  end
end
