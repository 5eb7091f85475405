# frozen_string_literal: true

module TensorFlow
  # Measuring, changing and converting each string.
  module Strings
    class << self
      # Each number or bool as a string.
      #
      # - `precision:` is the number of digits after a float's point.
      # - `scientific:` writes a float with an exponent, and `shortest:` does so only where that is
      #   shorter.
      # - `width:` pads on the left to that many characters, with spaces or with a `fill:` of `"0"`.
      #
      # @example
      #   Tf::Strings.as_string([1, 20], width: 3, fill: "0") # => ["001", "020"]
      #   Tf::Strings.as_string(3.14159, precision: 2) # => "3.14"
      def as_string(input, precision: -1, scientific: false, shortest: false, width: -1, fill: "")
        op(:AsString, input, precision:, scientific:, shortest:, width:, fill:)
      end

      # Each string as a number of `out_type:`. Unlike Ruby's `to_f`, it raises on other text.
      #
      # @example
      #   Tf::Strings.to_number(["1.5", "-2e1"]) # => [1.5, -20.0]
      #   Tf::Strings.to_number("12 kg") # raises Tf::InvalidArgumentError
      def to_number(input, out_type: :float) = op(:StringToNumber, input, out_type:)

      # One string: the template with each `placeholder:` replaced by the next of the `inputs`.
      # Those are an Array of tensors, or one tensor. A long axis shows `summarize:` elements at
      # each end, or all of them with -1.
      #
      # @example
      #   Tf::Strings.format("step {}: {}", [3, Tf.range(9)], summarize: 2)
      #   # => "step 3: [0 1 ... 7 8]"
      def format(template, inputs, placeholder: "{}", summarize: 3)
        inputs = [inputs] unless inputs.is_a?(Array)
        op(:StringFormat, inputs, template:, placeholder:, summarize:)
      end

      # The length of each string in bytes, or with `unit: :utf8_char` in characters.
      #
      # @example
      #   Tf::Strings.length("café") # => 5
      #   Tf::Strings.length("café", unit: :utf8_char) # => 4
      def length(input, unit: "BYTE") = op(:StringLength, input, unit:)

      # Each string in lower case. Only ASCII letters change, unless `encoding:` is `"utf-8"`.
      #
      # @example
      #   Tf::Strings.lower("CAFÉ") # => "cafÉ"
      #   Tf::Strings.lower("CAFÉ", encoding: "utf-8") # => "café"
      def lower(input, encoding: "") = op(:StringLower, input, encoding: encoding.to_s.downcase)

      # Each string in upper case. Only ASCII letters change, unless `encoding:` is `"utf-8"`.
      #
      # @example
      #   Tf::Strings.upper("café") # => "CAFé"
      def upper(input, encoding: "") = op(:StringUpper, input, encoding: encoding.to_s.downcase)

      # Each string without the ASCII white space at its two ends.
      #
      # @example
      #   Tf::Strings.strip(" a b\n") # => "a b"
      def strip(input) = op(:StringStrip, input)

      # Up to `len` bytes of each string from `pos` on, or characters with `unit: :utf8_char`. A
      # negative `pos` counts from the end, and one outside the string raises. `pos` and `len` need
      # the same shape, which broadcasts against the input.
      #
      # @example
      #   Tf::Strings.substr(%w[tensor flow], 1, 4) # => ["enso", "low"]
      #   Tf::Strings.substr("tensor", -3, 2) # => "so"
      def substr(input, pos, len, unit: "BYTE") = op(:Substr, input, pos, len, unit:)

      # Whether the pattern matches the whole of each string. It is a String in RE2's syntax, or a
      # scalar string tensor, and never a Regexp.
      #
      # @example
      #   Tf::Strings.regex_full_match(["12", "12 kg"], '\d+') # => [true, false]
      def regex_full_match(input, pattern)
        return op(:StaticRegexFullMatch, input, pattern:) if pattern.is_a?(String)

        op(:RegexFullMatch, input, pattern)
      end

      # Replaces every match in each string, or only the first with `replace_global: false`. The
      # pattern is as in `regex_full_match`. In `rewrite`, a backslash and a digit stand for a
      # group.
      #
      # @example
      #   Tf::Strings.regex_replace("a1 b22", '(\d+)', '[\1]') # => "a[1] b[22]"
      def regex_replace(input, pattern, rewrite, replace_global: true)
        op(:RegexReplace, input, pattern, rewrite, replace_global:)
      end
    end
  end
end
