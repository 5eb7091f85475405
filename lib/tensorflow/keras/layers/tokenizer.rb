# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Turns texts into tokens, by the settings of a TextVectorization. Rows are padded with "",
      # which is that layer's mask.
      class Tokenizer
        # ASCII's, in the syntax of TensorFlow's regular expressions.
        PUNCTUATION = "[[:punct:]]"
        ROWS_AT_ONCE = 256

        def initialize(settings)
          @standardize, @split, ngrams = settings.values_at(:standardize, :split, :ngrams)
          @widths = ngrams.is_a?(Integer) ? [*1..ngrams] : ngrams
        end

        # With a `length`, the last axis is cut or padded to it.
        def tokens(texts, length = nil)
          texts = standardized(texts)
          return split(one_per_sample(texts), length) if @split

          texts = Strings.ngrams(texts, @widths) if @widths
          length ? fitted(texts, length) : texts
        end

        # Yields the tokens of a few texts at a time, since the longest text pads all beside it.
        def each_part(texts)
          return yield tokens(texts) if texts.num_dims.zero? || !@split

          (0...texts.shape.first).step(ROWS_AT_ONCE) do |first|
            yield tokens(texts[first...(first + ROWS_AT_ONCE)])
          end
        end

        private

        def standardized(texts)
          return texts unless @standardize
          return Backend.tensor(@standardize.call(texts), :string) unless @standardize.is_a?(String)

          texts = Strings.lower(texts) if @standardize.include?("lower")
          return texts unless @standardize.include?("punctuation")

          Strings.regex_replace(texts, PUNCTUATION, "")
        end

        def one_per_sample(texts)
          return texts if Backend.rank_of(texts) < 2
          return Tf.squeeze(texts, axis: -1) if texts.shape.last == 1

          Backend.invalid!("texts to split must be [batch] or [batch, 1], got shape #{texts.shape}")
        end

        def split(texts, length)
          pieces, bounds = pieces_of(Tf.reshape(texts, [-1]))
          pieces, bounds = ngrams(pieces, bounds) if @widths
          shape = Backend.tensor([-1, length || -1], :int64)
          rows = Backend.op(:RaggedTensorToTensor, shape, pieces, "", [bounds],
                            row_partition_types: ["ROW_SPLITS"])
          sizes = [*Backend.dims(texts), length || Tf.shape(rows)[1]]
          Backend.with_dims(Tf.reshape(rows, sizes), sizes)
        end

        # The pieces of all texts in one vector, and the bounds of each text's pieces in it.
        def pieces_of(texts)
          return characters(texts) if @split == "character"

          places, pieces = @split == "whitespace" ? words(texts) : own(texts)
          rows = Tf.gather(places, 0, axis: 1)
          counts = Math.unsorted_segment_sum(Tf.ones_like(rows), rows, Tf.size(texts))
          [pieces, Tf.pad(Math.cumsum(counts), [[1, 0]])]
        end

        def words(texts) = Backend.op(:StringSplitV2, texts, "")

        def characters(texts)
          bounds, codes = Backend.op(:UnicodeDecode, texts, input_encoding: "UTF-8")
          each_alone = Backend.cast_to(Tf.range(Tf.size(codes) + 1), :int64)
          [Backend.op(:UnicodeEncode, codes, each_alone, output_encoding: "UTF-8"), bounds]
        end

        # The places and the pieces from the user's lambda, without its padding.
        def own(texts)
          rows = Backend.tensor(@split.call(texts), :string)
          if rows.num_dims != 2
            Backend.invalid!("split: must give [batch, tokens], got #{rows.shape}")
          end
          places = Tf.where(~rows.eq(""))
          [places, Tf.gather_nd(rows, places)]
        end

        def ngrams(pieces, bounds)
          Backend.op(:StringNGrams, pieces, bounds,
                     separator: " ", ngram_widths: @widths, left_pad: "", right_pad: "",
                     pad_width: 0, preserve_short_sequences: false)
        end

        def fitted(tokens, length)
          if tokens.num_dims.zero?
            Backend.invalid!("output_sequence_length needs an axis of tokens")
          end
          batch = Backend.dims(tokens)[...-1]
          padded = Tf.concat([tokens, Tf.fill([*batch, length], "")], -1)
          Backend.with_dims(Tf.gather(padded, Tf.range(length), axis: -1), [*batch, length])
        end
      end
      private_constant :Tokenizer
    end
  end
end
