# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Passes its input on, and adds a penalty on it to the training loss.
      #
      # @example
      #   layer = Tf::Keras::Layers::ActivityRegularization.new(l1: 0.5)
      #   layer.call([[-1, 3]]) # => [[-1.0, 3.0]]
      #   layer.losses.first # => 2.0
      class ActivityRegularization < Layer
        Declaration.write(self) do
          settings l1: :factor, l2: :factor
          suits_xla
          passes_masks
        end

        # The two factors take the place of `activity_regularizer:`.
        def initialize(l1: 0.0, l2: 0.0, **options)
          if options[:activity_regularizer]
            Backend.invalid!("ActivityRegularization takes l1: and l2:, not activity_regularizer:")
          end

          super(l1:, l2:, **options, activity_regularizer: Regularizers::L1L2.new(l1, l2))
        end

        # The factor for the absolute values.
        def l1 = State.of(self)[:l1]

        # The factor for the squares.
        def l2 = State.of(self)[:l2]

        # Gives the input as floats.
        def call(inputs) = Backend.floats(inputs)

        # Its settings as plain values, without the regularizer that follows from them.
        def get_config = super.except("activity_regularizer")
      end
    end
  end
end
