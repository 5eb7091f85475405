# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that make one tensor of several share.
      module Merging
        class << self
          # Tensors of several dtypes all become floats.
          def of_one_dtype(inputs)
            listed = inputs.is_a?(Array) && inputs.any?
            Backend.invalid!("it takes an Array of tensors") unless listed

            return inputs if inputs.map(&:dtype).uniq.one?

            inputs.map { Masks.keep(_1, Backend.floats(_1)) }
          end

          # Combines them pair by pair with the block.
          def reduce(inputs, &) = of_one_rank(inputs).reduce(&)

          # As `reduce`, for a block that chooses. A masked step gives way to the other tensor's.
          def choose(inputs)
            first, *others = of_one_rank(inputs)
            mask = Masks.of(first)
            others.reduce(first) do |chosen, x|
              own = Masks.of(x)
              x = Masks.fill(x, own, chosen)
              yield(Masks.fill(chosen, mask, x), x).tap { mask = either([mask, own]) }
            end
          end

          # A masked step counts as 1, and the product is 0 where all are masked.
          def product(inputs)
            tensors = of_one_rank(inputs)
            factors = tensors.map { |x| Masks.fill(x, Masks.of(x), 1) }
            Masks.fill(factors.reduce { |x, y| Math.multiply(x, y) }, either(Masks.of_all(tensors)))
          end

          def either(masks) = (masks.reduce { |x, y| Math.logical_or(x, y) } if masks&.all?)

          # A flag for each value of x.
          def spread(mask, x)
            mask = Backend.cast_to(mask || true, :bool)
            mask = Masks.over_features(mask) if mask.num_dims < Backend.rank_of(x)
            Tf.broadcast_to(mask, Backend.shape_of(x))
          end

          private

          # One of lower rank gets new axes after its batch.
          def of_one_rank(inputs)
            tensors = of_one_dtype(inputs)
            rank = tensors.map { |x| Backend.rank_of(x) }.max
            tensors.map { |x| with_rank(x, rank) }
          end

          def with_rank(x, rank)
            x = Tf.expand_dims(x, 1) while x.num_dims < rank
            x
          end
        end
      end
      private_constant :Merging

      # What the layers that combine tensors place by place share.
      class ElementwiseMerge < Layer
        Declaration.write(self) do
          suits_xla
          passes_masks
        end

        # True at the steps that any input has, or nil unless all have masks.
        def compute_mask(_inputs, mask = nil) = Merging.either(mask)
      end
      private_constant :ElementwiseMerge

      # Adds tensors.
      #
      # @example
      #   Tf::Keras::Layers::Add.new.call([Tf.constant([[1]]), Tf.constant([[2]])]) # => [[3]]
      class Add < ElementwiseMerge
        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.add(x, y) }
      end

      # Takes the mean of tensors.
      class Average < Add
        # Takes an Array of tensors, and gives floats.
        def call(inputs) = Backend.floats(super) / inputs.size
      end

      # Subtracts the other tensors from the first.
      class Subtract < ElementwiseMerge
        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.subtract(x, y) }
      end

      # Multiplies tensors, element by element.
      class Multiply < ElementwiseMerge
        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.product(inputs)
      end

      # Takes the largest value in each place.
      class Maximum < ElementwiseMerge
        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.choose(inputs) { |x, y| Math.maximum(x, y) }
      end

      # Takes the smallest value in each place.
      class Minimum < ElementwiseMerge
        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.choose(inputs) { |x, y| Math.minimum(x, y) }
      end

      # Joins tensors along an axis.
      #
      # @example
      #   parts = [Tf.constant([[1]]), Tf.constant([[2, 3]])]
      #   Tf::Keras::Layers::Concatenate.new.call(parts) # => [[1, 2, 3]]
      class Concatenate < Layer
        Declaration.write(self) do
          settings axis: :any
          suits_xla
          passes_masks
        end

        def initialize(axis: -1, **options) = super

        # The axis along which they are joined.
        def axis = State.of(self)[:axis]

        # Takes an Array of tensors that agree on every other axis.
        def call(inputs) = Tf.concat(Merging.of_one_dtype(inputs), axis)

        # True at the steps that any input has. An input without a mask has all its steps.
        def compute_mask(inputs, mask = nil)
          return unless mask&.any?

          flags = inputs.zip(mask).map { |x, own| Merging.spread(own, Backend.tensor(x)) }
          Math.reduce_any(Tf.concat(flags, axis), axis: -1)
        end
      end
    end
  end
end
