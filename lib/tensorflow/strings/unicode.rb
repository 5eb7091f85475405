# frozen_string_literal: true

module TensorFlow
  # Strings as characters.
  module Strings
    class << self
      # The code points of one string, as an int32 vector. Several strings give a RaggedTensor, as
      # in `split`.
      #
      # - `input_encoding` is a name that ICU knows, such as `"UTF-8"`.
      # - `errors:` says what becomes of malformed bytes: `:replace` puts the code point
      #   `replacement_char:` in their place, `:ignore` drops them, and `:strict` raises.
      # - `replace_control_characters:` also replaces or drops the code points below 32.
      #
      # @example
      #   Tf::Strings.unicode_decode("aé", "UTF-8") # => [97, 233]
      #   Tf::Strings.unicode_decode("a\xFF", "UTF-8") # => [97, 0xFFFD]
      def unicode_decode(input, input_encoding, errors: "replace", replacement_char: 65_533,
                         replace_control_characters: false)
        options = {errors:, replacement_char:, replace_control_characters:}
        unicode_decode_with_offsets(input, input_encoding, **options).first
      end

      # Like `unicode_decode`, but returns `[code_points, offsets]`. An offset is the byte at which
      # that character starts.
      #
      # @example
      #   Tf::Strings.unicode_decode_with_offsets("éa", "UTF-8") # => [[233, 97], [0, 2]]
      def unicode_decode_with_offsets(input, input_encoding, errors: "replace",
                                      replacement_char: 65_533, replace_control_characters: false)
        attrs = {input_encoding:, errors:, replacement_char:, replace_control_characters:}
        texts, outer = flat_strings(input)
        splits, *results = op(:UnicodeDecodeWithOffsets, texts, attrs)
        return results unless outer

        nested = [*outer, one_row_each(splits, texts, input)]
        results.map { |values| RaggedTensor.over(values, nested) }
      end

      # A string from each run of code points along the last axis, which the result drops.
      # `output_encoding` is `"UTF-8"`, `"UTF-16-BE"` or `"UTF-32-BE"`. `errors:` is as in
      # `unicode_decode`, for numbers that are no valid code point. The input may be ragged.
      #
      # @example
      #   Tf::Strings.unicode_encode([[97, 233], [104, 105]], "UTF-8") # => ["aé", "hi"]
      def unicode_encode(input, output_encoding, errors: "replace", replacement_char: 65_533)
        attrs = {output_encoding:, errors:, replacement_char:}
        if ragged_rows?(input)
          return along_last_ragged_axis(input) { |*row| op(:UnicodeEncode, *row, attrs) }
        end

        on_flat_values(input) do |dense|
          code_points = ranked(tensor(dense, :int32), 1.., "input")
          *batch, length = dims(code_points)
          bounds = row_bounds(product(batch), length)
          Tf.reshape(op(:UnicodeEncode, Tf.reshape(code_points, [-1]), bounds, attrs), batch)
        end
      end

      # The characters of each string, as strings with one code point each. The encoding is one that
      # `unicode_encode` takes. The options and the result's shape are those of `unicode_decode`.
      #
      # @example
      #   Tf::Strings.unicode_split("aé", "UTF-8") # => ["a", "é"]
      def unicode_split(input, input_encoding, errors: "replace", replacement_char: 65_533)
        unicode_split_with_offsets(input, input_encoding, errors:, replacement_char:).first
      end

      # Like `unicode_split`, but returns `[characters, offsets]`. An offset is the byte at which
      # that character starts.
      #
      # @example
      #   Tf::Strings.unicode_split_with_offsets("éa", "UTF-8") # => [["é", "a"], [0, 2]]
      def unicode_split_with_offsets(input, input_encoding, errors: "replace",
                                     replacement_char: 65_533)
        options = {errors:, replacement_char:}
        code_points, offsets = unicode_decode_with_offsets(input, input_encoding, **options)
        characters = on_flat_values(code_points) do |flat|
          unicode_encode(Tf.expand_dims(flat, -1), input_encoding, **options)
        end
        [characters, offsets]
      end

      # Each string in another encoding, which is one that `unicode_encode` takes. The other
      # parameters are those of `unicode_decode`, but the input may have any shape.
      #
      # @example
      #   Tf::Strings.unicode_transcode("caf\xE9".b, "ISO-8859-1", "UTF-8") # => "café"
      def unicode_transcode(input, input_encoding, output_encoding, errors: "replace",
                            replacement_char: 65_533, replace_control_characters: false)
        options = {errors:, replacement_char:, replace_control_characters:}
        op(:UnicodeTranscode, input, input_encoding:, output_encoding:, **options)
      end

      # The script of each code point, as ICU numbers them: 25 is Latin, 8 is Cyrillic and 17 is
      # Han. Digits and punctuation give 0, and an invalid code point gives -1.
      #
      # @example
      #   Tf::Strings.unicode_script([*"aя日1".codepoints, -5]) # => [25, 8, 17, 0, -1]
      def unicode_script(input) = op(:UnicodeScript, input)
    end
  end
end
