# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Records
      # What one value of a record becomes in a tensor. Training and serving both go through here.
      # A value that does not fit gives nil.
      module Values
        MAX_FLOAT = 3.4028234e38
        # Up to here, a double holds every Integer.
        MAX_EXACT = 2**53
        # A number as a form or a CSV file has it.
        DECIMAL = /\A[-+]?(\d+(\.\d+)?|\.\d+)(e[-+]?\d{1,3})?\z/i
        TRUTHS = {true => true, "true" => true, 1 => true,
                  false => false, "false" => false, 0 => false}.freeze

        class << self
          # Whether it is nil, "" or NaN.
          def gap?(value) = value.nil? || value == "" || (value.respond_to?(:nan?) && value.nan?)

          def convert(value, dtype)
            # The usual number goes first, which is felt in the time for one record.
            return value if dtype == :float && value.is_a?(Float) && value.abs <= MAX_FLOAT

            value = value.value if value.is_a?(Tensor)
            case dtype
            when :string then text(value)
            when :float, :double, :half, :bfloat16 then float(value, dtype)
            when :bool then TRUTHS[value]
            else whole(value)
            end
          end

          # What `convert` takes, in words.
          def wanted(dtype)
            case dtype
            when :string then "text, a number or a boolean"
            when :double then "a finite number, and at most 2**53 if it is an Integer"
            when :float, :half, :bfloat16 then "a finite number"
            when :bool then "true or false"
            else "a whole number"
            end
          end

          # A gap is "", and 3.0 is "3".
          def text(value)
            case value
            when String then utf8(value)
            when nil, Symbol, true, false, Integer then value.to_s
            when Numeric then number_text(value)
            end
          end

          # :gap, :boolean, :integer, :float, :string, or else the value's class.
          def kind(value)
            return :gap if gap?(value)

            case value
            when true, false then :boolean
            when Integer then :integer
            when Numeric then :float
            when String, Symbol then :string
            else value.class
            end
          end

          def show(value)
            shown = value.inspect[0, 60]
            kind(value).is_a?(Class) ? "#{shown} (#{value.class})" : shown
          end

          private

          def float(value, dtype)
            return Float::NAN if value.nil? || value == ""

            value = parsed(value)
            return truth(value)&.to_f unless value.is_a?(Numeric) && value.real?
            return if dtype == :double && value.is_a?(Integer) && value.abs > MAX_EXACT

            number = value.to_f
            number unless number.abs > (dtype == :double ? Float::MAX : MAX_FLOAT)
          end

          # The number that a String spells, exactly, or else the value itself.
          def parsed(value)
            return value unless value.is_a?(String) && value.ascii_only? && DECIMAL.match?(value)

            number = value.to_r
            number.denominator == 1 ? number.to_i : number
          end

          def whole(value)
            value = parsed(value)
            return truth(value) unless value.is_a?(Numeric)

            value.to_i if value.real? && value.finite? && value == value.to_i
          end

          def truth(value) = {true => 1, false => 0}[TRUTHS[value]]

          # With the digits of a float32, so that a column of those agrees with Ruby's Floats.
          def number_text(value)
            return "" if gap?(value)

            whole(value)&.to_s || (format("%.7g", value) if value.real? && value.finite?)
          end

          # Bytes stay as they are.
          def utf8(text)
            return text if text.ascii_only? || (text.encoding in Encoding::UTF_8 | Encoding::BINARY)

            text.encode(Encoding::UTF_8)
          rescue EncodingError
            text
          end
        end
      end
    end
  end
end
