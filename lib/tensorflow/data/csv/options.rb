# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # The options of `from_csv`, checked.
      class Options
        include Dispatch::Support

        DTYPES = %i[int64 int32 float double bool string].freeze
        # Without `missing:`, these are gaps in a column of numbers or booleans, in any case.
        GAPS = ["NA", "N/A", "#N/A", "NaN", "null", "nil", "None", "\\N"].freeze
        THOUSANDS = [",", ".", " ", "'", "\u2019", "\u00A0", "\u202F"].freeze

        attr_reader :label, :columns, :types, :separator, :decimal, :encoding, :header, :names,
                    :skip, :quotes

        def initialize(label:, columns:, types:, missing:, separator:, decimal:, thousands:,
                       encoding:, header:, names:, skip:, quotes:)
          @label = label && name(label)
          @columns = columns && Array(columns).map { name(_1) }
          @types = dtypes(types)
          @missing = missing && Array(missing).map { _1.to_s.encode(Encoding::UTF_8) }
          @separator = separator && checked_separator(separator)
          @thousands = thousands && option(thousands, "thousands", *THOUSANDS)
          @decimal = decimal_mark(decimal)
          @encoding = find_encoding(encoding)
          @header = header.nil? ? nil : flag(header, "header")
          @names = names && Array(names).map { name(_1) }
          @skip = skip && Arguments.integer(skip, "skip", min: 0)
          @quotes = flag(quotes, "quotes")
        end

        # How values are written, as the extension takes it.
        def notation = [@thousands, @missing || [], @missing ? [] : GAPS]

        private

        def name(value)
          return value.to_s.encode(Encoding::UTF_8).to_sym if value in String | Symbol

          invalid!("a column's name must be a Symbol or a String, got #{brief(value)}")
        end

        def flag(value, name)
          return value if value in true | false

          invalid!("#{name} must be true or false, got #{brief(value)}")
        end

        def dtypes(types)
          invalid!("types must be a Hash, got #{brief(types)}") unless types.is_a?(Hash)
          types.to_h do |column, type|
            dtype = TensorSpec.new([], type).dtype
            [name(column), option(dtype, "the type of #{column}", *DTYPES)]
          end
        end

        def checked_separator(text)
          return text if text.is_a?(String) && text.ascii_only? && text.match?(/\A[^"\r\n\0]\z/)

          invalid!("separator must be one ASCII character, such as \"\\t\", got #{brief(text)}")
        end

        def decimal_mark(given)
          mark = given ? option(given, "decimal", ".", ",") : {"," => ".", "." => ","}[@thousands]
          invalid!("decimal and thousands must differ") if mark && mark == @thousands
          mark
        end

        def find_encoding(name)
          encoding = Encoding.find(name)
          Encoding::Converter.new(encoding, Encoding::UTF_8) unless encoding == Encoding::UTF_8
          encoding
        rescue ArgumentError, TypeError, EncodingError
          invalid!("encoding must be one that Ruby can turn into UTF-8, got #{brief(name)}")
        end
      end
    end
  end
end
