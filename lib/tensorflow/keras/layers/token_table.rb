# frozen_string_literal: true

require_relative "buckets"

module TensorFlow
  module Keras
    module Layers
      # Finds tokens among distinct strings or integers, by a binary search of their sorted keys.
      #
      # It is made of constant tensors. Unlike TensorFlow's tables, those can be copied, exported
      # and used after a fork.
      class TokenTable
        KEY_COUNT = (2**63) - 1

        # `tokens` is a vector with at least one element.
        def initialize(tokens)
          keys = keys_of(tokens).value
          @places = Backend.tensor(keys.each_index.sort_by { |place| keys[place] }, :int64)
          @keys = Backend.tensor(keys.sort, :int64)
          @tokens = tokens
          # Tokens with one key lie side by side. Nearly always, each has its own.
          @most_with_one_key = keys.tally.values.max
        end

        # Whether each value is a token, and if so its place among them.
        def find(values)
          flat = Tf.reshape(values, [-1])
          first = ranks_of(keys_of(flat))
          # A stranger may have a token's key, so the tokens themselves are compared.
          places = (1...@most_with_one_key).reduce(places_at(first)) do |so_far, offset|
            Tf.where(tokens_at(so_far).eq(flat), so_far, places_at(first + offset))
          end
          places = Backend.with_dims(Tf.reshape(places, Backend.shape_of(values)), values.shape)
          [tokens_at(places).eq(values), places]
        end

        private

        # How many keys lie below each of these. Lite has no op for the search.
        def ranks_of(keys)
          return Tf.searchsorted(@keys, keys) unless Backend.for_lite?

          count = @keys.shape.first
          (count.bit_length - 1).downto(0).reduce(Tf.zeros_like(keys, dtype: :int32)) do |rank, bit|
            further = Math.minimum(rank + (2**bit), count)
            Tf.where(Tf.gather(@keys, further - 1) < keys, further, rank)
          end
        end

        def places_at(ranks) = Tf.gather(@places, Math.minimum(ranks, @keys.shape.first - 1))
        def tokens_at(places) = Tf.gather(@tokens, places)
        def keys_of(tokens) = tokens.dtype == :string ? Buckets.of(tokens, KEY_COUNT, nil) : tokens
      end
      private_constant :TokenTable
    end
  end
end
