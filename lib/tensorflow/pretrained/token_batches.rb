# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # Makes a network's inputs of encoded texts, each of which is `[ids, type_ids]`.
    class TokenBatches
      # With padding. A longer text is a batch of its own.
      TOKENS_IN_A_BATCH = 512
      # In all of a batch's rows. One more batch costs about as much as so many tokens.
      MOST_PADDING = 8

      def initialize(input_names, padding_id)
        @input_names = input_names
        @padding_id = padding_id
      end

      # The places of the texts, in groups of like length. The longest go first, so that the memory
      # of the first batch serves the others.
      def groups(encoded)
        lengths = encoded.map { |ids, _| [ids.size, 1].max }
        places = lengths.each_index.sort_by { |place| [-lengths[place], place] }
        groups = []
        groups << places.shift(next_size(places, lengths)) while places.any?
        groups
      end

      # A tensor for each input, by name, padded to the longest text.
      def tensors(encoded)
        ids, types = encoded.transpose
        length = [*ids.map(&:size), 1].max
        @input_names.to_h do |name|
          case name
          when "input_ids" then [name, padded(ids, length, @padding_id)]
          when "token_type_ids" then [name, padded(types, length, 0)]
          else [name, padded(ids.map { |row| Array.new(row.size, 1) }, length, 0)]
          end
        end
      end

      private

      def next_size(places, lengths)
        longest = lengths[places.first]
        fitting = places.first([TOKENS_IN_A_BATCH / longest, 1].max)
        padding = 0
        fitting.take_while { |place| (padding += longest - lengths[place]) <= MOST_PADDING }.size
      end

      def padded(rows, length, filler)
        Tf.constant(rows.map { |row| row + Array.new(length - row.size, filler) }, dtype: :int32)
      end
    end
    private_constant :TokenBatches
  end
end
