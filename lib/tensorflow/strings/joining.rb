# frozen_string_literal: true

module TensorFlow
  # Joining strings.
  module Strings
    class << self
      # Joins an Array of string tensors element by element. They need one shape, except that a
      # scalar goes with every element. `reduce_join` joins within one tensor.
      #
      # @example
      #   Tf::Strings.join([%w[a b], "x", %w[1 2]], separator: "-") # => ["a-x-1", "b-x-2"]
      def join(inputs, separator: "") = op(:StringJoin, list(inputs, "inputs"), separator:)

      # Joins the strings along `axis:`, or all of them row by row. `keepdims:` keeps that axis with
      # size 1. A ragged tensor joins along its last axis only.
      #
      # @example
      #   words = [%w[a b], %w[c d]]
      #   Tf::Strings.reduce_join(words, separator: " ") # => "a b c d"
      #   Tf::Strings.reduce_join(words, axis: 0) # => ["ac", "bd"]
      def reduce_join(inputs, axis: nil, keepdims: false, separator: "")
        return join_rows(inputs, axis, keepdims, separator) if ragged_rows?(inputs)

        inputs = tensor(inputs, :string)
        # The op joins along the axes in the order given, so the last comes first.
        axis ||= [*0...rank_of(inputs)].reverse
        op(:ReduceJoin, inputs, axis, keep_dims: keepdims, separator:)
      end

      # Joins the rows that have the same id, into `num_segments` rows. An id without rows gives the
      # empty string.
      #
      # @example
      #   Tf::Strings.unsorted_segment_join(%w[a b c], [1, 0, 1], 3, separator: "+")
      #   # => ["b", "a+c", ""]
      def unsorted_segment_join(inputs, segment_ids, num_segments, separator: "")
        op(:UnsortedSegmentJoin, inputs, segment_ids, num_segments, separator:)
      end

      # Joins each run of `ngram_width` neighbours along the last axis. With an Array of widths, the
      # n-grams of one width follow those of the one before. Ragged data gives a ragged result.
      #
      # - `pad_values:` is a String, or a pair for the left and the right, that pads each row.
      # - `padding_width:` is how often it does so on each side: by default, and at most, one less
      #   than the n-gram's width.
      # - `preserve_short_sequences:` gives one n-gram for a row that is too short for any.
      #
      # @example
      #   Tf::Strings.ngrams(%w[a b c], 2) # => ["a b", "b c"]
      #   Tf::Strings.ngrams(%w[a b], 2, pad_values: %w[^ $]) # => ["^ a", "a b", "b $"]
      def ngrams(data, ngram_width, separator: " ", pad_values: nil, padding_width: nil,
                 preserve_short_sequences: false)
        ngram_widths = known_integers(ngram_width, "ngram_width")
        attrs = {separator:, ngram_widths:, preserve_short_sequences:,
                 **ngram_padding(pad_values, padding_width)}
        return on_flat_values(data) { |dense| dense_ngrams(dense, attrs) } unless ragged_rows?(data)

        along_last_ragged_axis(data) { |words, splits| ragged_ngrams(words, splits, attrs) }
      end

      private

      def join_rows(ragged, axis, keepdims, separator)
        unless axis && axes_in(axis, ragged.shape.size) == [ragged.ragged_rank]
          raise UnimplementedError, "a ragged tensor joins along its last axis only; pass axis: -1"
        end

        along_last_ragged_axis(ragged) do |words, splits|
          rows = RaggedTensor.over(words, [splits])
          ids = rows.value_rowids
          # The op's own separator is left out for as long as a row's text is still empty.
          is_first = Tf.gather(splits, ids).eq(Tf.range(splits[-1]))
          pieces = op(:Select, is_first, words, join(["", words], separator:))
          joined = unsorted_segment_join(pieces, ids, rows.nrows)
          keepdims ? Tf.expand_dims(joined, 1) : joined
        end
      end

      # The op pads no row if all are empty, so it gets one more row, with a word.
      def ragged_ngrams(words, splits, attrs)
        words = Tf.concat([words, tensor([""], :string)], 0)
        splits = Tf.concat([splits, splits[-1..] + 1], 0)
        grams, bounds = op(:StringNGrams, words, splits, attrs)
        RaggedTensor.over(Tf.slice(grams, tensor([0], bounds.dtype), bounds[-2...-1]),
                          [bounds[...-1]])
      end

      def dense_ngrams(data, attrs)
        data = ranked(tensor(data, :string), 1.., "data")
        *batch, length = dims(data)
        rows = product(batch)
        grams, = op(:StringNGrams, Tf.reshape(data, [-1]), row_bounds(rows, length), attrs)
        grams_in_row = floor_div(Tf.size(grams), greater_of(rows, 1))
        Tf.reshape(grams, [*batch, grams_in_row])
      end

      # The op's attrs. A width of -1 asks it for the most padding that each n-gram can hold.
      def ngram_padding(pad_values, padding_width)
        padding_width = known_integer(padding_width, "padding_width") if padding_width && pad_values
        if padding_width && !(pad_values && padding_width.positive?)
          invalid!("padding_width needs pad_values, and must be positive")
        end
        return {left_pad: "", right_pad: "", pad_width: 0} unless pad_values

        left, right = pad_values.is_a?(Array) ? pad_values : [pad_values, pad_values]
        {left_pad: left || "", right_pad: right || "", pad_width: padding_width || -1}
      end

      # Where each row starts among the flattened elements, and then where the last one ends.
      def row_bounds(rows, length) = Tf.range(rows + 1) * length
    end
  end
end
