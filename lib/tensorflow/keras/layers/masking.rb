# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Masks each step whose features all equal `mask_value`, so that later layers skip it.
      #
      # @example
      #   steps = Tf::Keras::Layers::Masking.new(-1).call([[[2.0], [4.0], [-1.0]]])
      #   Tf::Keras::Layers::GlobalAveragePooling1D.new.call(steps) # => [[3.0]]
      class Masking < Layer
        Declaration.write(self) do
          settings mask_value: :number
          suits_xla
        end

        def initialize(mask_value: 0.0, **options)
          super
          State.of(self).supports_masking = true
        end

        # The value that marks padding.
        def mask_value = State.of(self)[:mask_value]

        # Gives the input with zeros at the masked steps.
        def call(inputs)
          mask = compute_mask(inputs)
          Masks.attach(Masks.fill(inputs, mask), mask)
        end

        # True at each step with a feature that differs from `mask_value`.
        def compute_mask(inputs, _mask = nil)
          Math.reduce_any(Backend.floats(inputs).ne(mask_value.to_f), axis: -1)
        end
      end
    end
  end
end
