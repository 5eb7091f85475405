# frozen_string_literal: true

require_relative "attention_scores"

module TensorFlow
  module Keras
    module Layers
      # An activation as a layer of its own.
      #
      # @example
      #   Tf::Keras::Layers::Activation.new(:relu).call([[-1, 2]]) # => [[0.0, 2.0]]
      class Activation < Layer
        Declaration.write(self) do
          settings activation: :activation
          suits_xla
          passes_masks
        end

        def initialize(activation, **options)
          super(activation:, **options)
        end

        # The function: a name or a callable.
        def activation = State.of(self)[:activation]

        # Applies the function.
        def call(inputs) = Backend.activate(Backend.floats(inputs), activation)
      end

      # The rectifier, with a ceiling, a slope below the threshold, or both.
      #
      # @example
      #   Tf::Keras::Layers::ReLU.new(max_value: 6).call([[-1, 2, 9]]) # => [[0.0, 2.0, 6.0]]
      class ReLU < Layer
        Declaration.write(self) do
          settings max_value: :any, negative_slope: :any, threshold: :any
          suits_xla
          passes_masks
        end

        def initialize(max_value: nil, negative_slope: 0.0, threshold: 0.0, **options) = super

        # The largest result, or nil.
        def max_value = State.of(self)[:max_value]

        # The slope below the threshold.
        def negative_slope = State.of(self)[:negative_slope]

        # The value above which the input passes unchanged.
        def threshold = State.of(self)[:threshold]

        # Rectifies each value.
        def call(inputs)
          Activations.relu(Backend.floats(inputs), negative_slope:, max_value:, threshold:)
        end
      end

      # The rectifier with a slope below zero.
      #
      # @example
      #   Tf::Keras::Layers::LeakyReLU.new(0.5).call([[-2, 2]]) # => [[-1.0, 2.0]]
      class LeakyReLU < Layer
        Declaration.write(self) do
          settings negative_slope: :any
          suits_xla
          passes_masks
        end

        def initialize(negative_slope: 0.3, **options) = super

        # The factor for values below zero.
        def negative_slope = State.of(self)[:negative_slope]

        # Rectifies each value.
        def call(inputs) = NN.leaky_relu(Backend.floats(inputs), alpha: negative_slope)
      end

      # Turns scores into probabilities.
      #
      # @example
      #   Tf::Keras::Layers::Softmax.new.call([[3, 3]]) # => [[0.5, 0.5]]
      class Softmax < Layer
        Declaration.write(self) do
          settings axis: :any
          suits_xla
          passes_masks
        end

        def initialize(axis: -1, **options) = super

        # The axis along which the results sum to 1, or an Array of several.
        def axis = State.of(self)[:axis]

        # Gives the probabilities, in the shape of the input. They are 0 where `mask:` is false.
        # It broadcasts against the input from the last axis.
        def call(inputs, mask: nil)
          x = Backend.floats(inputs)
          softmax = ->(scores) { Ops.softmax(scores, axis: axis || -1) }
          return softmax.call(x) unless mask

          visible = Tf.broadcast_to(Backend.floats(mask) > 0.5, Backend.shape_of(x))
          Tf.where(visible, softmax.call(Tf.where(visible, x, AttentionScores::HIDDEN)), 0.0)
        end
      end
    end
  end
end
