# frozen_string_literal: true

module TensorFlow
  module Keras
    module Initializers
      # All zeros.
      class Zeros < Initializer
        Declaration.write(self) { short_names "zero" }

        private

        def values(shape) = Tf.zeros(shape)
      end

      # All ones.
      class Ones < Initializer
        Declaration.write(self) { short_names "one" }

        private

        def values(shape) = Tf.ones(shape)
      end

      # The same values each time.
      #
      # @example
      #   Tf::Keras::Initializers::Constant.new([1, 2]).call([2, 2]) # => [[1.0, 2.0], [1.0, 2.0]]
      class Constant < Initializer
        Declaration.write(self) { settings value: :any }

        def initialize(value: 0.0, **options) = super

        # One number, or values that broadcast to the shape.
        def value = State.of(self)[:value]

        private

        def values(shape) = Tf.broadcast_to(value, shape)
      end
    end
  end
end
