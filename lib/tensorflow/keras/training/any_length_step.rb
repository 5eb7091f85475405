# frozen_string_literal: true

require_relative "step"

module TensorFlow
  module Keras
    module Training
      # The step of a recurrent model, whose one trace serves sequences of every length.
      class AnyLengthStep < Step
        # Code of a user's own may ask a tensor for its length, so it gets a trace for each.
        def self.suits?(layers)
          layers.any? { |layer| State.of(layer).declaration.cell } && layers.all? do |layer|
            Declaration.known_maths?(layer) && !State.of(layer).needs_known_length?
          end
        end

        # `input_specs` are those of the model, whose inputs come first in a batch.
        def initialize(input_specs, &)
          super(reduce_retracing: true, &)
          @input_specs = input_specs
        end

        def call(batch)
          tensors = []
          described = Dispatch::Structure.map(batch) do |leaf|
            next leaf unless leaf.is_a?(Tensor)

            tensors << leaf
            describe(leaf, @input_specs[tensors.size - 1])
          end
          concrete_function(described).invoke(tensors)
        end

        private

        # The length is left open from the start where the model's input does so.
        def describe(x, spec)
          return x unless spec&.shape in [_, nil, *]

          TensorSpec.new([x.shape.first, nil, *x.shape.drop(2)], x.dtype)
        end

        # Any other length is left open as soon as it has varied, as the batch size is.
        def relax_shape(shape, earlier)
          common = earlier.reduce(shape) { |one, other| Dispatch::Shapes.common(one, other) }
          common.first(2) + shape.drop(2)
        end

        def exact_traces = 1
      end
    end
  end
end
