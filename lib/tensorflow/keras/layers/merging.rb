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

            inputs.map(&:dtype).uniq.one? ? inputs : inputs.map { |x| Backend.floats(x) }
          end

          # Combines them pair by pair with the block. One of lower rank gets new axes after its
          # batch.
          def reduce(inputs, &)
            tensors = of_one_dtype(inputs)
            rank = tensors.map { |x| Backend.rank_of(x) }.max
            tensors.map { |x| with_rank(x, rank) }.reduce(&)
          end

          private

          def with_rank(x, rank)
            x = Tf.expand_dims(x, 1) while x.num_dims < rank
            x
          end
        end
      end
      private_constant :Merging

      # Adds tensors.
      #
      # @example
      #   Tf::Keras::Layers::Add.new.call([Tf.constant([[1]]), Tf.constant([[2]])]) # => [[3]]
      class Add < Layer
        Declaration.write(self) { suits_xla }

        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.add(x, y) }
      end

      # Takes the mean of tensors.
      class Average < Add
        # Takes an Array of tensors, and gives floats.
        def call(inputs) = Backend.floats(super) / inputs.size
      end

      # Subtracts the other tensors from the first.
      class Subtract < Layer
        Declaration.write(self) { suits_xla }

        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.subtract(x, y) }
      end

      # Multiplies tensors, element by element.
      class Multiply < Layer
        Declaration.write(self) { suits_xla }

        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.multiply(x, y) }
      end

      # Takes the largest value in each place.
      class Maximum < Layer
        Declaration.write(self) { suits_xla }

        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.maximum(x, y) }
      end

      # Takes the smallest value in each place.
      class Minimum < Layer
        Declaration.write(self) { suits_xla }

        # Takes an Array of tensors, which broadcast against each other.
        def call(inputs) = Merging.reduce(inputs) { |x, y| Math.minimum(x, y) }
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
        end

        def initialize(axis: -1, **options) = super

        # The axis along which they are joined.
        def axis = State.of(self)[:axis]

        # Takes an Array of tensors that agree on every other axis.
        def call(inputs) = Tf.concat(Merging.of_one_dtype(inputs), axis)
      end
    end
  end
end
