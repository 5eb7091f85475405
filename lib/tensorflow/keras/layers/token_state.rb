# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The state of a layer whose inputs are names of things, and not amounts.
      class TokenState < LayerState
        # float64 stays as it is, since float32 would merge large ids.
        def accept_input(argument) = Dispatch::Tuples.tensors(argument)
      end
      private_constant :TokenState
    end
  end
end
