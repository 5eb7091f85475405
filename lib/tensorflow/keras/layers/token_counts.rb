# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # How often each token has come in the data for `adapt`, and in how many documents.
      class TokenCounts
        # Documents are counted only if `by_document:`.
        def initialize(by_document:)
          @uses = Hash.new(0)
          @documents_with = Hash.new(0) if by_document
          @documents = 0
        end

        # Each row is a document. A vector is a single one.
        def add(batch)
          tokens, ids, counts = Backend.op(:UniqueWithCounts, Tf.reshape(batch, [-1])).map(&:value)
          tokens.zip(counts) { |token, count| @uses[token] += count }
          rows = batch.num_dims > 1 ? batch.shape.first : 1
          @documents += rows
          return unless @documents_with && ids.any?

          ids.each_slice(ids.size / rows) do |row|
            row.uniq.each { |id| @documents_with[tokens[id]] += 1 }
          end
        end

        # The most frequent first. Keras puts the greater of two equally frequent tokens first.
        def ranked
          @uses.group_by(&:last).sort.flat_map do |_, tied|
            tied.map(&:first).sort
          end.reverse
        end

        # The inverse document frequency.
        def idf(token) = ::Math.log(1 + @documents.fdiv(1 + @documents_with[token]))
      end
      private_constant :TokenCounts
    end
  end
end
