# frozen_string_literal: true

require_relative "each_step"
require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # Applies one layer, with the same weights, to each step of `[batch, steps, ...]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::TimeDistributed.new(Tf::Keras::Layers::Conv2D.new(4, 3))
      #   layer.call(Tf.ones([2, 5, 8, 8, 1])).shape # => [2, 5, 6, 6, 4]
      class TimeDistributed < Layer
        Declaration.write(self) do
          settings layer: :layer
          input_rank (3..), "[batch, steps, features...]"
          layer_folder { |wrapper, inner| "layer" if inner.equal?(wrapper.layer) }
          needs_known_length { |wrapper| EachStep.sees_batch?(wrapper.layer) }
        end

        def initialize(layer, **options)
          super(layer:, **options)
          Wrapping.hold(self, "layer", self.layer, given: layer)
        end

        # The layer that it applies.
        def layer = State.of(self)[:layer]

        # Builds the layer for one step.
        def build(input_shape)
          # A model takes the dtype of its input from its first call.
          return if layer.built? || layer.is_a?(Model)

          layer.build([input_shape.first, *input_shape.drop(2)])
        end

        # A layer whose `call` takes `mask:` gets each step's part of it.
        def call(inputs, mask: nil) = EachStep.new(layer, inputs, mask).run

        # The mask of its result, which is that of the input.
        def compute_mask(_inputs, mask) = mask
      end
    end
  end
end
