# frozen_string_literal: true

require_relative "learned_normalization"

module TensorFlow
  module Keras
    module Layers
      # Normalises each sample over its features.
      #
      # @example
      #   Tf::Keras::Layers::LayerNormalization.new(epsilon: 0).call([[1, 3]]) # => [[-1.0, 1.0]]
      class LayerNormalization < LearnedNormalization
        Declaration.write(self) { fixed rms_scaling: false }

        # Gives the same result in training and outside it.
        def call(inputs)
          x = Backend.floats(inputs)
          axes = Axes.of(x, axis)
          mean, variance = NN.moments(x, axes.kept, keepdims: true)
          offset, factor = [@beta, @gamma].map { |weight| weight && axes.align(weight) }
          NN.batch_normalization(x, mean, variance, offset, factor, epsilon)
        end
      end
    end
  end
end
