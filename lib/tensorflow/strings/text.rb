# frozen_string_literal: true

module TensorFlow
  # Strings as bytes.
  module Strings
    define_ops "input", strip: :StringStrip

    class << self
      def as_string(input, precision: -1, scientific: false, shortest: false, width: -1, fill: "")
        op(:AsString, input, precision:, scientific:, shortest:, width:, fill:)
      end

      def to_number(input, out_type: :float) = op(:StringToNumber, input, out_type:)
      def length(input, unit: "BYTE") = op(:StringLength, input, unit:)
      def lower(input, encoding: "") = op(:StringLower, input, encoding: encoding.to_s.downcase)
      def upper(input, encoding: "") = op(:StringUpper, input, encoding: encoding.to_s.downcase)
      def substr(input, pos, len, unit: "BYTE") = op(:Substr, input, pos, len, unit:)
      def join(inputs, separator: "") = op(:StringJoin, list(inputs, "inputs"), separator:)

      def reduce_join(inputs, axis: nil, keepdims: false, separator: "")
        inputs = tensor(inputs, :string)
        op(:ReduceJoin, inputs, axis || [*0...rank_of(inputs)].reverse, keep_dims: keepdims, separator:)
      end

      def unsorted_segment_join(inputs, segment_ids, num_segments, separator: "")
        op(:UnsortedSegmentJoin, inputs, segment_ids, num_segments, separator:)
      end

      def format(template, inputs, placeholder: "{}", summarize: 3)
        op(:StringFormat, inputs.is_a?(Array) ? inputs : [inputs], template:, placeholder:, summarize:)
      end

      # Patterns are Strings in RE2's syntax.
      def regex_full_match(input, pattern)
        pattern.is_a?(String) ? op(:StaticRegexFullMatch, input, pattern:) : op(:RegexFullMatch, input, pattern)
      end

      def regex_replace(input, pattern, rewrite, replace_global: true)
        op(:RegexReplace, input, pattern, rewrite, replace_global:)
      end

      # Splits one string; with no `sep:`, at runs of white space.
      def split(input, sep: nil, maxsplit: -1) = op(:StringSplitV2, one_string(input), sep || "", maxsplit:)[1]

      def bytes_split(input) = op(:StringSplit, one_string(input), "", skip_empty: false)[1]

      def ngrams(data, ngram_width, separator: " ", pad_values: nil, padding_width: nil,
                 preserve_short_sequences: false)
        data = ranked(tensor(data, :string), 1.., "data")
        left_pad, right_pad = pad_values.is_a?(Array) ? pad_values : [pad_values] * 2
        padding_width = known_integer(padding_width, "padding_width") if padding_width && pad_values
        if padding_width && !(pad_values && padding_width.positive?)
          invalid!("padding_width needs pad_values, and must be positive")
        end
        pad_width = pad_values ? padding_width || -1 : 0
        *outer, length = dims(data)
        grams, = op(:StringNGrams, Tf.reshape(data, [-1]), Tf.range(product(outer) + 1) * length,
                    separator:, ngram_widths: known_integers(ngram_width, "ngram_width"), left_pad: left_pad || "",
                    right_pad: right_pad || "", pad_width:, preserve_short_sequences:)
        Tf.reshape(grams, outer + [floor_div(Tf.size(grams), greater_of(product(outer), 1))])
      end

      def to_hash_bucket(input, num_buckets) = op(:StringToHashBucket, input, num_buckets:)
      def to_hash_bucket_fast(input, num_buckets) = op(:StringToHashBucketFast, input, num_buckets:)
      def to_hash_bucket_strong(input, num_buckets, key) = op(:StringToHashBucketStrong, input, num_buckets:, key:)

      private

      # As a vector of one. Python answers several strings with a ragged tensor, which this gem does not have.
      def one_string(input)
        text = tensor(input, :string)
        return Tf.reshape(text, [1]) if Dispatch::Shapes.compatible?(text.shape, [])

        raise UnimplementedError,
              "splitting #{text.shape} strings would give a ragged result; pass one string at a time"
      end
    end
  end
end
