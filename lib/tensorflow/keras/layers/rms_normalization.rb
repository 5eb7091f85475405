# frozen_string_literal: true

require_relative "axes"

module TensorFlow
  module Keras
    module Layers
      # Divides each sample's features by their root mean square, and multiplies them by a learned
      # scale.
      #
      # @example
      #   Tf::Keras::Layers::RMSNormalization.new(epsilon: 0).call([[-2, 2]]) # => [[-1.0, 1.0]]
      class RMSNormalization < Layer
        Declaration.write(self) do
          settings axis: :axes, epsilon: (0..)
          suits_xla
        end

        def initialize(axis: -1, epsilon: 1e-6, **options) = super

        # The axis or axes of the features.
        def axis = State.of(self)[:axis]

        # What is added to the mean square, so that the divisor is above zero.
        def epsilon = State.of(self)[:epsilon]

        # The learned factor, once it is built.
        attr_reader :scale

        # Makes `scale`. As in Keras, it lies along the input's last axes, whatever `axis` says.
        def build(input_shape)
          shape = Axes.new(axis, input_shape.size).weight_shape(input_shape)
          unless shape == input_shape.last(shape.size)
            Backend.invalid!("axis #{axis} must be the last of shape #{input_shape}")
          end

          @scale = add_weight(name: "scale", shape:, initializer: "ones")
        end

        # Gives the same result in training and outside it.
        def call(inputs)
          x = Backend.floats(inputs)
          x * Math.rsqrt(Math.reduce_mean(Math.square(x), axis:, keepdims: true) + epsilon) * @scale
        end
      end
    end
  end
end
