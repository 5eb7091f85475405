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
          Tf.reshape(inputs, [batch, Backend.product(rest)])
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
          batch, *rest = Backend.dims(inputs)
          size = Backend.product(rest)
          given = Backend.product(target_shape - [-1])
          unless Sizes.fit?(size, given, target_shape.include?(-1))
            Backend.invalid!("shape #{rest} does not fit #{target_shape}")
          end

          sizes = target_shape.map { |own| own == -1 ? Backend.floor_div(size, given) : own }
          Tf.reshape(inputs, [batch, *sizes])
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

      # Puts rows and columns of zeros around an image.
      #
      # @example
      #   layer = Tf::Keras::Layers::ZeroPadding2D.new([1, 2])
      #   layer.call(Tf.ones([1, 4, 4, 3])).shape # => [1, 6, 8, 3]
      class ZeroPadding2D < Layer
        Declaration.write(self) do
          pair = ->(value) { value.is_a?(Array) ? value : [value, value] }
          settings padding: ->(value, _check) { pair.call(value).map(&pair) }
          fixed data_format: "channels_last"
          input_rank 4, "[batch, height, width, channels]"
          suits_xla
        end

        # `padding:` is one count for all sides, one for each axis, or a pair for each axis.
        def initialize(padding: 1, **options) = super

        # The counts, as `[[top, bottom], [left, right]]`.
        def padding = State.of(self)[:padding]

        # Takes `[batch, height, width, channels]`.
        def call(inputs) = Tf.pad(inputs, [[0, 0], *padding, [0, 0]])
      end
    end
  end
end
