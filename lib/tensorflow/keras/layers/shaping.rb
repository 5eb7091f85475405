# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Makes one row of each sample.
      #
      # @example
      #   Tf::Keras::Layers::Flatten.new.call([[[1, 2], [3, 4]]]) # => [[1, 2, 3, 4]]
      class Flatten < Layer
        Declaration.write(self) do
          fixed data_format: "channels_last"
          suits_xla
        end

        # Takes `[batch, ...]`, and gives `[batch, values]`.
        def call(inputs)
          batch, *rest = Backend.dims(inputs)
          Backend.reshape(inputs, [batch, Backend.product(rest)])
        end
      end

      # Gives each sample another shape.
      #
      # @example
      #   Tf::Keras::Layers::Reshape.new([2, -1]).call([[1, 2, 3, 4]]) # => [[[1, 2], [3, 4]]]
      class Reshape < Layer
        Declaration.write(self) do
          settings target_shape: :any
          suits_xla
        end

        def initialize(target_shape, **options)
          super(target_shape:, **options)
        end

        # The new shape, without the batch. One dimension may be -1, for whatever is left.
        def target_shape = State.of(self)[:target_shape]

        # Gives `[batch, *target_shape]`.
        def call(inputs)
          unless target_shape.is_a?(Array) && target_shape.none?(nil)
            Backend.invalid!("target_shape must be an Array of Integers, with -1 for whatever is " \
                             "left, got #{target_shape.inspect}")
          end

          batch, *rest = Backend.dims(inputs)
          size = Backend.product(rest)
          given = Backend.product(target_shape - [-1])
          unless Sizes.fit?(size, given, target_shape.include?(-1))
            Backend.invalid!("shape #{rest} does not fit #{target_shape}")
          end

          sizes = target_shape.map { |own| own == -1 ? Backend.floor_div(size, given) : own }
          # An inferred batch would take up the values of samples that are too large.
          (size.is_a?(Integer) ? Backend : Tf).reshape(inputs, [batch, *sizes])
        end

        # Compares a sample's number of values with the product of the given dimensions.
        module Sizes
          def self.fit?(size, given, has_open_dimension)
            return true unless size.is_a?(Integer) # Only the running graph can tell.

            has_open_dimension ? given.positive? && (size % given).zero? : size == given
          end
        end
        private_constant :Sizes
      end
    end
  end
end
