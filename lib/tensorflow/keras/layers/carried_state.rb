# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The state that a stateful layer carries from call to call. As a module it is in checkpoints
      # and exports, but is none of the layer's weights.
      class CarriedState < Module
        # The variables. A checkpoint names them after @parts.
        attr_reader :parts

        def initialize(first)
          super()
          @parts = Dispatch::Structure.map(first) do |value|
            Variable.new(value, name: "rnn_state", trainable: false)
          end
        end

        def read = Dispatch::Structure.map(@parts, &:read_value)

        def write(state)
          variables.zip(Dispatch::Structure.flatten(state)) { |part, value| part.assign(value) }
        end

        def reset
          variables.each { |part| part.assign(Tf.zeros(part.shape, dtype: part.dtype)) }
          nil
        end

        def variables = Dispatch::Structure.flatten(@parts)

        # Gives the sequences, if there is one for each row of the state. Ops would broadcast one.
        def fitting(x)
          batch = variables.first.shape.first
          given, *others = x.shape
          return Tf.ensure_shape(x, [batch, *others]) unless given
          return x if given == batch

          Backend.invalid!("a stateful layer takes only batches of #{batch}, got shape #{x.shape}")
        end
      end
      private_constant :CarriedState
    end
  end
end
