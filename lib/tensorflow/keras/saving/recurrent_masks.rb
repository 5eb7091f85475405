# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Recurrent layers passed their masks on until Keras 3.16. No config says so, only the version
      # of the file.
      module RecurrentMasks
        class << self
          def pass_on(model)
            layers = State.of(model).all_layers
            return unless layers.any? { |layer| makes_mask?(layer) }

            over_steps(layers).each { |layer| layer.supports_masking = true }
          end

          def warn_of_loss(model)
            layer = over_steps(State.of(model).all_layers).find(&:supports_masking)
            return unless layer

            warn "#{layer.name} passes its mask on, which a file of Keras 3.16 cannot say. " \
                 "Set its supports_masking to true again after loading, or use export"
          end

          private

          def makes_mask?(layer) = layer.is_a?(Layers::Masking) || State.of(layer)[:mask_zero]

          def over_steps(layers)
            layers.select do |layer|
              (layer in Layers::Bidirectional | Layers::TimeDistributed) ||
                State.of(layer)[:return_sequences]
            end
          end
        end
      end
    end
  end
end
