# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Recurrent layers passed their masks on until Keras 3.16. No config says so, only the version
      # of the file.
      module RecurrentMasks
        # Marks a layer's description. Keras 2 used a sequence's mask beside `initial_state:` too,
        # and Keras 3 does not.
        WITH_STATE = "masks_with_state"

        class << self
          def read(layer, described)
            State.of(layer).extras[:masks_with_state] = true if described[WITH_STATE]
          end

          def pass_on(model)
            layers = State.of(model).all_layers
            return unless layers.any? { |layer| makes_mask?(layer) }

            over_steps(layers).each { |layer| layer.supports_masking = true }
          end

          def warn_of_loss(model)
            warn_of_state(State.of(model).all_layers)
            layer = over_steps(State.of(model).all_layers).find(&:supports_masking)
            return unless layer

            warn "#{layer.name} passes its mask on, which a file of Keras 3.16 cannot say. " \
                 "Set its supports_masking to true again after loading, or use export"
          end

          private

          def warn_of_state(layers)
            layer = layers.find { |one| State.of(one).extras[:masks_with_state] }
            return unless layer && layers.any? { |one| makes_mask?(one) }

            warn "#{layer.name} uses its mask beside initial_state:, which a file of Keras 3 " \
                 "cannot say. Padded input will give other results after loading; use export"
          end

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
