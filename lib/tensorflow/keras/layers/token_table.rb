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
          @salt = nil
          keys = keys_of(tokens).value
          # Should two tokens have one key, another hash function tells them apart.
          (1..).each do |attempt|
            break if keys.uniq.size == keys.size

            @salt = [attempt, attempt]
            keys = keys_of(tokens).value
          end
          @places = Backend.tensor(keys.each_index.sort_by { |place| keys[place] }, :int64)
          @keys = Backend.tensor(keys.sort, :int64)
          @tokens = tokens
        end

        # Whether each value is a token, and if so its place among them.
        def find(values)
          flat = Tf.reshape(values, [-1])
          nearest = Math.minimum(Tf.searchsorted(@keys, keys_of(flat)), @keys.shape.first - 1)
          places = Tf.reshape(Tf.gather(@places, nearest), Backend.shape_of(values))
          places = Backend.with_dims(places, values.shape)
          # A stranger may have a token's key, so the tokens themselves are compared.
          [Tf.gather(@tokens, places).eq(values), places]
        end

        private

        def keys_of(tokens)
          if tokens.dtype == :string
            Buckets.of(tokens, KEY_COUNT,
                       @salt)
          else
            tokens
          end
        end
      end
      private_constant :TokenTable
    end
  end
end
