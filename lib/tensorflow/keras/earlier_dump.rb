# frozen_string_literal: true

require_relative "layer_state"

module TensorFlow
  module Keras
    # A layer that an earlier version of the gem dumped with Marshal has its state in instance variables of its own.
    module EarlierDump
      OF_LAYER = %i[settings declared_input_shape build_specs output last_losses].freeze
      OF_MODEL = %i[strategy shuffler trainer stop_training].freeze

      class << self
        # Moves that state out of the layer. nil for any other layer.
        def state_of(layer)
          return unless layer.instance_variable_defined?(:@own_weights)

          built = !layer.instance_variable_get(:@build_specs).nil?
          state = LayerState.new(built ? :done : :unbuilt)
          state.weights.update(take(layer, :own_weights))
          state.penalties.concat(take(layer, :penalties))
          names(layer).each { |name| state.public_send(:"#{name}=", take(layer, name)) }
          state.trainer&.start_afresh
          state
        end

        private

        def names(layer)
          return OF_LAYER - [:output] if layer.is_a?(Layers::InputLayer)

          layer.is_a?(Model) ? OF_LAYER + OF_MODEL : OF_LAYER
        end

        def take(layer, name)
          layer.remove_instance_variable(:"@#{name}") if layer.instance_variable_defined?(:"@#{name}")
        end
      end
    end
    private_constant :EarlierDump
  end
end
