# frozen_string_literal: true

module TensorFlow
  # Splitting one string.
  module Strings
    class << self
      # Splits one string into a vector. Several strings raise `UnimplementedError`, since their
      # results could differ in length.
      #
      # Without `sep:`, it splits at runs of white space. With one, it splits at each occurrence and
      # keeps empty pieces. `maxsplit:` limits the number of cuts.
      #
      # @example
      #   Tf::Strings.split(" a  b ") # => ["a", "b"]
      #   Tf::Strings.split("a,,b,c", sep: ",", maxsplit: 2) # => ["a", "", "b,c"]
      def split(input, sep: nil, maxsplit: -1)
        _indices, pieces = op(:StringSplitV2, one_string(input), sep || "", maxsplit:)
        pieces
      end

      # The bytes of one string, as a vector of strings. `unicode_split` gives characters. Several
      # strings raise, as in `split`.
      #
      # @example
      #   Tf::Strings.bytes_split("a b") # => ["a", " ", "b"]
      def bytes_split(input)
        _indices, pieces = op(:StringSplit, one_string(input), "", skip_empty: false)
        pieces
      end

      private

      # One string, as the vector that the ops take. Python answers several strings with a ragged
      # tensor, which this gem does not have.
      def one_string(input)
        text = tensor(input, :string)
        return Tf.reshape(text, [1]) if Dispatch::Shapes.compatible?(text.shape, [])

        raise UnimplementedError, "splitting #{text.shape} strings would give a ragged result; " \
                                  "pass one string at a time"
      end
    end
  end
end
