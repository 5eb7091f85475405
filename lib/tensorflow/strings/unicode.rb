# frozen_string_literal: true

module TensorFlow
  # Strings as characters.
  module Strings
    define_ops "input", unicode_script: :UnicodeScript

    class << self
      def unicode_decode(input, input_encoding, errors: "replace", replacement_char: 65_533,
                         replace_control_characters: false)
        points, = unicode_decode_with_offsets(input, input_encoding,
                                              errors:, replacement_char:, replace_control_characters:)
        points
      end

      # Returns the code points of one string, and the byte at which each starts.
      def unicode_decode_with_offsets(input, input_encoding, errors: "replace", replacement_char: 65_533,
                                      replace_control_characters: false)
        op(:UnicodeDecodeWithOffsets, one_string(input),
           input_encoding:, errors:, replacement_char:, replace_control_characters:).drop(1)
      end

      def unicode_encode(input, output_encoding, errors: "replace", replacement_char: 65_533)
        points = ranked(tensor(input, :int32), 1.., "input")
        *outer, length = dims(points)
        splits = Tf.range(product(outer) + 1) * length
        encoded = op(:UnicodeEncode, Tf.reshape(points, [-1]), splits, output_encoding:, errors:, replacement_char:)
        Tf.reshape(encoded, outer)
      end

      def unicode_split(input, input_encoding, errors: "replace", replacement_char: 65_533)
        unicode_split_with_offsets(input, input_encoding, errors:, replacement_char:).first
      end

      def unicode_split_with_offsets(input, input_encoding, errors: "replace", replacement_char: 65_533)
        points, offsets = unicode_decode_with_offsets(input, input_encoding, errors:, replacement_char:)
        [unicode_encode(Tf.expand_dims(points, -1), input_encoding, errors:, replacement_char:), offsets]
      end

      def unicode_transcode(input, input_encoding, output_encoding, errors: "replace", replacement_char: 65_533,
                            replace_control_characters: false)
        op(:UnicodeTranscode, input,
           input_encoding:, output_encoding:, errors:, replacement_char:, replace_control_characters:)
      end
    end
  end
end
