# frozen_string_literal: true

require_relative "../files/paths"
require_relative "../files/vocabulary_file"
require_relative "../functions/python_constructor"
require_relative "arguments"
require_relative "text_field"

module TensorFlow
  module Lookup
    # A table's contents, from a UTF-8 text file with one entry a line. The file is read when a
    # table is made. After that neither the table nor an export needs it.
    #
    # @example
    #   File.write("words.txt", "ruby\npython\n")
    #   index = Tf::Lookup::TextFileIndex
    #   words = Tf::Lookup::TextFileInitializer.new("words.txt", :string, index::WHOLE_LINE,
    #                                               :int64, index::LINE_NUMBER)
    #   Tf::Lookup::StaticHashTable.new(words, -1).lookup(%w[python perl]) # => [1, -1]
    class TextFileInitializer
      extend Functions::PythonConstructor

      # - `key_index` and `value_index` are each a column's number from 0, or a constant of
      #   TextFileIndex. Line numbers are int64.
      # - `vocab_size:` takes only so many lines, and raises if the file has fewer.
      # - `delimiter:` is the ASCII character between columns. Quotes mean nothing.
      # - `value_index_offset:` is the number of the first line.
      # - `name:` is as in KeyValueTensorInitializer.
      def initialize(filename, key_dtype, key_index, value_dtype, value_index, vocab_size: nil,
                     delimiter: "\t", name: nil, value_index_offset: 0)
        @path = Files::Paths.full(Arguments.known(filename))
        @fields = [TextField.new("key", key_dtype, key_index),
                   TextField.new("value", value_dtype, value_index)]
        Arguments.check_dtypes(*@fields.map(&:dtype))
        @vocab_size = vocab_size && Arguments.count(vocab_size, "vocab_size")
        @delimiter = checked_delimiter(delimiter)
        @name = name
        @offset = checked_offset(value_index_offset)
      end

      # The dtype of the keys.
      def key_dtype = @fields.first.dtype

      # The dtype of the values.
      def value_dtype = @fields.last.dtype

      # @api private
      def contents
        lines = wanted_lines
        @fields.map { _1.read(lines, path: @path, delimiter: @delimiter, offset: @offset) }
      end

      private

      def checked_delimiter(given)
        return -given if given.is_a?(String) && given.ascii_only? && given.size == 1

        Arguments.invalid!("delimiter must be one ASCII character, got #{Arguments.brief(given)}")
      end

      # Python ignores it for other columns, apart from int32 ones, which it shifts as well.
      def checked_offset(given)
        offset = Arguments.known_integer(given, "value_index_offset")
        return offset if offset.zero?
        return offset if @fields.any?(&:line_number?) && @fields.none? { _1.dtype == :int32 }

        raise UnimplementedError, "value_index_offset: needs LINE_NUMBER, and no int32 column"
      end

      def wanted_lines
        lines = Files::Paths.explaining("reading #{@path}") { Files::VocabularyFile.lines(@path) }
        Arguments.invalid!("#{@path} is empty, and a table needs at least one key") if lines.empty?
        return lines unless @vocab_size
        return lines.first(@vocab_size) if lines.size >= @vocab_size

        Arguments.invalid!("vocab_size is #{@vocab_size}, and #{@path} has #{lines.size} lines")
      end
    end
  end
end
