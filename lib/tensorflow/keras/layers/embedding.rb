# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Looks up a learned vector for each id.
      #
      # @example
      #   Tf::Keras::Layers::Embedding.new(10, 4).call([[1, 7, 2]]).shape # => [1, 3, 4]
      class Embedding < Layer
        # It does not suit XLA, which lets an id outside the table pass.
        Declaration.write(self) do
          settings input_dim: :count, output_dim: :count, embeddings_initializer: :initializer,
                   embeddings_regularizer: :regularizer, embeddings_constraint: :constraint,
                   mask_zero: :flag
          omitted_when_off :mask_zero
        end

        def initialize(input_dim, output_dim, embeddings_initializer: "uniform",
                       embeddings_regularizer: nil, embeddings_constraint: nil, mask_zero: false,
                       **options)
          super(input_dim:, output_dim:, embeddings_initializer:, embeddings_regularizer:,
                embeddings_constraint:, mask_zero:, **options)
          State.of(self).supports_masking = true if mask_zero
        end

        # How many ids there are. They count from 0.
        def input_dim = State.of(self)[:input_dim]

        # The length of each vector.
        def output_dim = State.of(self)[:output_dim]

        # What gives the table its first values.
        def embeddings_initializer = State.of(self)[:embeddings_initializer]

        # The penalty on the table, or nil.
        def embeddings_regularizer = State.of(self)[:embeddings_regularizer]

        # The limit on the table, or nil.
        def embeddings_constraint = State.of(self)[:embeddings_constraint]

        # Whether the id 0 is padding, which later layers skip.
        def mask_zero = State.of(self)[:mask_zero] || false

        # The table, of shape `[input_dim, output_dim]`, once it is built.
        attr_reader :embeddings

        # Makes the table.
        def build(_input_shape)
          @embeddings = add_weight(name: "embeddings", shape: [input_dim, output_dim],
                                   initializer: embeddings_initializer,
                                   regularizer: embeddings_regularizer,
                                   constraint: State.of(self)[:embeddings_constraint])
        end

        # Takes ids of any shape, and adds a last axis for their vectors.
        def call(inputs)
          ids = inputs.dtype == :int64 ? inputs : Backend.cast_to(inputs, :int32)
          Tf.gather(@embeddings, ids)
        end

        # With `mask_zero`, true where an id is not 0. Otherwise nil.
        def compute_mask(inputs, _mask = nil)
          Backend.tensor(inputs).ne(0) if State.of(self)[:mask_zero]
        end
      end
    end
  end
end
