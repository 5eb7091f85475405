# frozen_string_literal: true

require_relative "token_table"

module TensorFlow
  module Keras
    module Layers
      # A layer's tokens in the order of their numbers, with any idf weights. It never changes.
      class Vocabulary
        # The mask and OOV tokens, and then the others.
        attr_reader :entries
        # A vector with a weight for each place of the output, or nil.
        attr_accessor :idf

        # `unknown` is the token for a number that has none. With it, this looks numbers up, and
        # without it tokens.
        def initialize(special, tokens, dtype, unknown)
          @entries = (special + tokens).each(&:freeze).freeze
          @start = special.size
          if unknown
            @by_number = Backend.tensor([*@entries, unknown], dtype)
          else
            @table = TokenTable.new(Backend.tensor(tokens, dtype))
          end
        end

        def size = @entries.size
        def with_idf(weights) = dup.tap { |copy| copy.idf = weights }

        # Whether each value is one of the ordinary tokens, and if so its number.
        def numbers_of(values)
          found, places = @table.find(values)
          [found, places + @start]
        end

        def tokens_of(numbers)
          known = Math.logical_and(numbers >= 0, numbers < size)
          Tf.gather(@by_number, Tf.where(known, x: numbers, y: size))
        end
      end
      private_constant :Vocabulary
    end
  end
end
