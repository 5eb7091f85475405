# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Changes nothing. It holds the place of a layer, or gives an output its name.
      #
      # @example
      #   Tf::Keras::Layers::Identity.new.call([[1, 2]]) # => [[1, 2]]
      class Identity < Layer
        Declaration.write(self) do
          suits_xla
          passes_masks
        end

        # Gives its input, which may be an Array or a Hash of tensors.
        def call(inputs) = inputs
      end
    end
  end
end
