# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that pool over all spatial axes share.
      class GlobalPooling < Layer
        Declaration.write(self) do
          keyword_settings keepdims: :any
          fixed data_format: "channels_last"
          suits_xla
        end

        def initialize(keepdims: false, **options) = super

        # Whether the spatial axes stay, with size 1.
        def keepdims = State.of(self)[:keepdims]
      end
      private_constant :GlobalPooling

      # The largest value of each channel of a sequence.
      #
      # @example
      #   Tf::Keras::Layers::GlobalMaxPooling1D.new.call([[[1, 5], [4, 2]]]) # => [[4.0, 5.0]]
      class GlobalMaxPooling1D < GlobalPooling
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }

        # Takes `[batch, steps, channels]`.
        def call(inputs) = Math.reduce_max(Backend.floats(inputs), axis: [1], keepdims:)
      end

      # The largest value of each channel of an image.
      class GlobalMaxPooling2D < GlobalPooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }

        # Takes `[batch, height, width, channels]`.
        def call(inputs) = Math.reduce_max(Backend.floats(inputs), axis: [1, 2], keepdims:)
      end

      # The largest value of each channel of a volume.
      class GlobalMaxPooling3D < GlobalPooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }

        # Takes `[batch, depth, height, width, channels]`.
        def call(inputs) = Math.reduce_max(Backend.floats(inputs), axis: [1, 2, 3], keepdims:)
      end

      # The mean of each channel of a sequence.
      class GlobalAveragePooling1D < GlobalPooling
        Declaration.write(self) do
          input_rank 3, "[batch, steps, channels]"
          passes_masks
        end

        # Takes `[batch, steps, channels]`, and leaves out the masked steps.
        def call(inputs, mask: nil)
          x = Backend.floats(inputs)
          return Math.reduce_mean(x, axis: [1], keepdims:) unless mask

          Masks.check_steps(x, mask)
          steps = Math.reduce_sum(Backend.floats(Masks.over_features(mask)), axis: [1], keepdims:)
          Math.reduce_sum(Masks.fill(x, mask), axis: [1], keepdims:) / steps
        end

        # nil, since the steps are gone.
        def compute_mask(_inputs, _mask = nil) = nil
      end

      # The mean of each channel of an image.
      class GlobalAveragePooling2D < GlobalPooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }

        # Takes `[batch, height, width, channels]`.
        def call(inputs) = Math.reduce_mean(Backend.floats(inputs), axis: [1, 2], keepdims:)
      end

      # The mean of each channel of a volume.
      class GlobalAveragePooling3D < GlobalPooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }

        # Takes `[batch, depth, height, width, channels]`.
        def call(inputs) = Math.reduce_mean(Backend.floats(inputs), axis: [1, 2, 3], keepdims:)
      end

      # Another name for GlobalMaxPooling1D.
      GlobalMaxPool1D = GlobalMaxPooling1D
      # Another name for GlobalMaxPooling2D.
      GlobalMaxPool2D = GlobalMaxPooling2D
      # Another name for GlobalMaxPooling3D.
      GlobalMaxPool3D = GlobalMaxPooling3D
      # Another name for GlobalAveragePooling1D.
      GlobalAvgPool1D = GlobalAveragePooling1D
      # Another name for GlobalAveragePooling2D.
      GlobalAvgPool2D = GlobalAveragePooling2D
      # Another name for GlobalAveragePooling3D.
      GlobalAvgPool3D = GlobalAveragePooling3D
    end
  end
end
