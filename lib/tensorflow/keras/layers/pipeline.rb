# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Applies layers one after another. Unlike a Sequential it is no model, and it takes a single
      # image as well as a batch. Called alone, it is training.
      #
      # @example
      #   steps = [Tf::Keras::Layers::CenterCrop.new(1, 1), Tf::Keras::Layers::Rescaling.new(10)]
      #   Tf::Keras::Layers::Pipeline.new(steps).call([[[1], [2], [3]]]) # => [[[20.0]]]
      class Pipeline < Layer
        Declaration.write(self) do
          some_layers = lambda do |value, checks|
            checks.refuse(value, "an Array of at least one layer") unless value in [_, *]
            value.map { |item| checks.layer(item) }
          end
          settings layers: some_layers, name: :any
          trains_when_called_alone
        end

        def initialize(layers, **options)
          super(layers:, **options)
          State.of(self).checkpointed["layers"] = self.layers
        end

        # Its layers, in order.
        def layers = State.of(self)[:layers].dup

        # Gives what the last layer gives.
        def call(inputs, training: true)
          layers.reduce(inputs) { |x, layer| layer.call(x, training:) }
        end

        # Without `trainable`, which Python's Pipeline does not take. Its layers keep their own.
        def get_config = super.except("trainable")
      end
    end
  end
end
