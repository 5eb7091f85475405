# frozen_string_literal: true

require_relative "buckets"
require_relative "vocabulary_layer"

module TensorFlow
  module Keras
    module Layers
      # What StringLookup and IntegerLookup share.
      class Lookup < VocabularyLayer
        Declaration.write(self) do
          unlisted
          # The vocabulary lists the token for unknown values that many times.
          places = ->(count, checks) { checks.number(checks.count_or_zero(count), 0..(2**24)) }
          keyword_settings num_oov_indices: places, invert: :flag, salt: Buckets::SALT
        end

        # How many numbers unknown tokens are spread over. With 0, such a token raises.
        def num_oov_indices = State.of(self)[:num_oov_indices]

        # The token for padding, or nil. It gets the number 0, and no place in an encoded output.
        def mask_token = State.of(self)[:mask_token]

        # The token that stands for all unknown ones.
        def oov_token = State.of(self)[:oov_token]

        # Whether it turns numbers back into tokens.
        def invert = State.of(self)[:invert]

        # The two Integers that key the hash of unknown tokens, or nil.
        def salt = State.of(self)[:salt]

        # Learns the vocabulary from tokens, or from at most `steps:` batches of a dataset. The most
        # frequent token comes first. Returns the layer.
        def adapt(data, steps: nil)
          State.of(self).adapt(data, steps)
          self
        end

        # Gives the tokens' numbers in its output mode, or with `invert` the numbers' tokens.
        def call(inputs)
          state = State.of(self)
          invert ? state.tokens(inputs) : state.encode(state.numbers(state.as_tokens(inputs)))
        end
      end
      private_constant :Lookup
    end
  end
end
