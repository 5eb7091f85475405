# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # The first rows of a file, split at one separator.
      class Head
        SEPARATORS = [",", ";", "\t", "|"].freeze
        ROWS = 50
        # Excel takes the separator from a first line such as `sep=;`.
        SEPARATOR_LINE = /\A"?sep=([[:ascii:]&&[^"]])"?[,;\t]*\z/i

        Row = Struct.new(:line, :last_line, :cells) do
          def filled = cells.count { !_1.empty? }
        end

        class << self
          # Split at the separator that the user or the file names, or else at the one that fits.
          def of(file, options)
            stated = stated_separator(file)
            skip = options.skip || (stated ? 1 : 0)
            separator = options.separator || stated
            heads = Array(separator || SEPARATORS).map { new(file, _1, options.quotes, skip) }
            best_of(heads, file)
          end

          private

          def stated_separator(file)
            line = ""
            file.each_piece(Native::CsvHead.new([0, false, 0], 1)) do |text, _last|
              line = text.b[/\A[^\r\n]*/]
              false
            end
            line[SEPARATOR_LINE, 1]
          end

          def best_of(heads, file)
            top = heads.map(&:fit).max
            return heads.find(&:error) || heads.first if top.zero?

            best, rival = heads.select { _1.fit == top }
            return best unless rival

            raise InvalidArgumentError,
                  "#{file.path}: line #{best.rows.first.line}: the separator may be " \
                  "#{best.separator.inspect} or #{rival.separator.inspect}; pass separator:"
          end
        end

        # `error` is what ended the rows early. It may only mean that the separator is wrong.
        attr_reader :separator, :skip, :rows, :error

        def initialize(file, separator, quotes, skip)
          @separator = separator
          @skip = skip
          reader = Native::CsvHead.new([separator.ord, quotes, skip], ROWS)
          file.each_piece(reader) do |text, last|
            file.naming { reader.push(text, last) }
          rescue InvalidArgumentError => e
            @error = e
            false
          end
          @rows = reader.rows.map { Row.new(*_1) }
        end

        # The usual number of cells, below any title.
        def width = @width ||= widths.tally.max_by { |width, count| [count, width] }&.first || 1

        # How many rows the separator splits alike. A few among rows of one cell are chance.
        def fit
          alike = widths.count(width)
          return 0 if width == 1
          return alike if widths.size == rows.size

          alike > 1 && alike * 2 > widths.size ? alike : 0
        end

        private

        def widths = rows.map { _1.cells.size }.drop_while { _1 == 1 }
      end
    end
  end
end
