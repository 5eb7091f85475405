# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Repeats each sample along a new axis of steps.
      #
      # @example
      #   Tf::Keras::Layers::RepeatVector.new(2).call([[1, 5]]) # => [[[1, 5], [1, 5]]]
      class RepeatVector < Layer
        Declaration.write(self) do
          settings n: :count
          input_rank 2, "[batch, features]"
          suits_xla
        end

        def initialize(n, **options)
          super(n:, **options)
        end

        # How many times it repeats a sample.
        def n = State.of(self)[:n]

        # Gives `[batch, n, features]`.
        def call(inputs) = Tf.tile(Tf.expand_dims(inputs, 1), [1, n, 1])
      end
    end
  end
end
