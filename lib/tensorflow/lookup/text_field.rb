# frozen_string_literal: true

require_relative "text_file_index"

module TensorFlow
  module Lookup
    # What a TextFileInitializer takes from each line, for the keys or for the values.
    class TextField
      include Dispatch::Support

      attr_reader :dtype

      # `role` is "key" or "value".
      def initialize(role, dtype, index)
        @dtype = Native.dtype(dtype)
        @index = known_integer(index, "#{role}_index")
        if @index < TextFileIndex::WHOLE_LINE
          invalid!("#{role}_index must be a column from 0, or one of TextFileIndex; got #{@index}")
        end
        return if dtypes.include?(@dtype)

        invalid!("with #{role}_index #{@index}, #{role}_dtype must be #{dtypes.join(" or ")}, " \
                 "got #{@dtype}")
      end

      def line_number? = @index == TextFileIndex::LINE_NUMBER

      # A vector with an element for each line.
      def read(lines, path:, delimiter:, offset:)
        return tensor([*offset...(offset + lines.size)], :int64) if line_number?

        texts = @index == TextFileIndex::WHOLE_LINE ? lines : column(lines, path, delimiter)
        @dtype == :string ? tensor(texts, :string) : numbers(texts, path)
      end

      private

      def dtypes
        case @index
        when TextFileIndex::LINE_NUMBER then %i[int64]
        when TextFileIndex::WHOLE_LINE then %i[string int64 int32]
        else %i[string int64 int32 float double]
        end
      end

      # With a String, `split` would take a space for any run of white space.
      def column(lines, path, delimiter)
        pattern = Regexp.union(delimiter)
        lines.map.with_index(1) do |line, number|
          cells = line.split(pattern, -1)
          next cells[@index] if @index < cells.size

          invalid!("line #{number} of #{path} has no column #{@index} " \
                   "with the delimiter #{delimiter.inspect}: #{brief(line)}")
        end
      end

      def numbers(texts, path)
        parse(texts) || begin
          odd = (0...texts.size).bsearch { |last| parse(texts[..last]).nil? }
          invalid!("line #{odd + 1} of #{path} has #{brief(texts[odd])}, which is no #{@dtype}")
        end
      end

      # nil unless each text is a number. TensorFlow reads them, so that they are Python's.
      def parse(texts)
        op(:StringToNumber, texts, out_type: @dtype)
      rescue InvalidArgumentError
        nil
      end
    end
    private_constant :TextField
  end
end
