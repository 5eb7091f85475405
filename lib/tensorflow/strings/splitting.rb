# frozen_string_literal: true

module TensorFlow
  # Splitting strings.
  module Strings
    class << self
      # Splits one string into a vector, or each of several into a row of a RaggedTensor. The input
      # may be ragged itself.
      #
      # Without `sep:`, it splits at runs of white space. With one, it splits at each occurrence and
      # keeps empty pieces. `maxsplit:` limits the number of cuts.
      #
      # @example
      #   Tf::Strings.split(" a  b ") # => ["a", "b"]
      #   Tf::Strings.split("a,,b,c", sep: ",", maxsplit: 2) # => ["a", "", "b,c"]
      #   Tf::Strings.split(["a b", "c"]).to_a # => [["a", "b"], ["c"]]
      def split(input, sep: nil, maxsplit: -1)
        split_by(input) { |texts| op(:StringSplitV2, texts, sep || "", maxsplit:) }
      end

      # The bytes of each string, as strings. `unicode_split` gives characters. Several strings give
      # a RaggedTensor, as in `split`.
      #
      # @example
      #   Tf::Strings.bytes_split("a b") # => ["a", " ", "b"]
      def bytes_split(input)
        split_by(input) { |texts| op(:StringSplit, texts, "", skip_empty: false) }
      end

      private

      # The block gets a vector of strings, and gives the components of a sparse tensor.
      def split_by(input)
        texts, outer = flat_strings(input)
        indices, pieces, shape = yield texts
        return pieces unless outer

        splits = TensorMethods::Partitions.counted(indices[true, 0], shape[0])
        RaggedTensor.over(pieces, [*outer, one_row_each(splits, texts, input)])
      end

      # The strings as the vector that the ops take, and the splits that give it their shape again.
      # One string has no splits, and an input of unknown rank counts as one.
      def flat_strings(input)
        ragged = input.is_a?(RaggedTensor)
        texts = tensor(ragged ? input.flat_values : input, :string)
        one = !ragged && Dispatch::Shapes.compatible?(texts.shape, [])
        return [Tf.reshape(texts, [1]), nil] if one

        outer = TensorMethods::Partitions.uniform(dims(texts), :int64)
        [Tf.reshape(texts, [-1]), ragged ? input.nested_row_splits + outer : outer]
      end

      # The splits of the pieces, with what is known of their number, in the dtype of the input's.
      def one_row_each(splits, texts, input)
        splits = Dispatch::Shapes.enforce([texts.shape.first&.succ], splits)
        input.is_a?(RaggedTensor) ? cast_to(splits, input.row_splits.dtype) : splits
      end

      # Yields the values of a ragged tensor's innermost rows and their splits. The block gives a
      # value or a ragged row for each of those rows.
      def along_last_ragged_axis(ragged)
        *outer, splits = ragged.nested_row_splits
        RaggedTensor.over(yield(ragged.flat_values, splits), outer)
      end

      # Yields a dense tensor as it is, and of a ragged one the values, which it then puts in rows.
      def on_flat_values(input)
        input.is_a?(RaggedTensor) ? input.with_elements(yield(input.flat_values)) : yield(input)
      end

      def ragged_rows?(input) = input.is_a?(RaggedTensor) && input.flat_values.num_dims == 1
    end
  end
end
