# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that disturb their input at random share.
      module Noise
        class << self
          # Gives the layer its random state, under the key that checkpoints know.
          def seed(layer, seed)
            State.of(layer).checkpointed["seed_generator"] = SeedGenerator.new(seed)
          end

          def generator(layer) = State.of(layer).checkpointed["seed_generator"]

          # The shape of a mask for x. nil in `noise_shape` stands for the size of that axis of x.
          def mask_shape(noise_shape, x)
            return Backend.shape_of(x) unless noise_shape

            noise_shape.zip(Backend.dims(x)).map do |size, own|
              size || own || Backend.invalid!("noise_shape #{noise_shape} does not fit #{x.shape}")
            end
          end
        end
      end
      private_constant :Noise
    end
  end
end
