# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # Checks the texts that a user gave, and converts them to UTF-8.
    module Texts
      # Their bytes have no meaning of their own. Uploads and sockets give such Strings.
      UNLABELLED = [Encoding::BINARY, Encoding::US_ASCII].freeze

      class << self
        # The first texts, and the second ones if the inputs are pairs. `offset` is the place of
        # the first input among all.
        def columns(inputs, offset, pairs:)
          return [list(inputs, offset), nil] unless pairs

          both = inputs.each.with_index(offset).map do |pair, index|
            refuse("input #{index} must be a pair of texts, as the first is") unless pair in [_, _]
            pair.map { |text| utf8(text) { "a text of pair #{index}" } }
          end
          both.transpose
        end

        def list(texts, offset = 0)
          texts.each.with_index(offset).map { |text, index| utf8(text) { "text #{index}" } }
        end

        # The block names the text, for an error.
        def utf8(text)
          refuse("#{yield} must be a String, got #{kind_of(text)}") unless text.is_a?(String)
          converted = convert(text)
          return converted if converted.valid_encoding?

          refuse("#{yield} is not valid UTF-8; use scrub, or force_encoding if it is in another")
        rescue EncodingError => e
          refuse("#{yield} does not convert from #{text.encoding} to UTF-8: #{e.message}")
        end

        private

        def convert(text)
          return text if text.encoding == Encoding::UTF_8
          return text.encode(Encoding::UTF_8) unless UNLABELLED.include?(text.encoding)

          text.dup.force_encoding(Encoding::UTF_8)
        end

        def kind_of(value) = value.nil? ? "nil" : value.class
        def refuse(problem) = raise(InvalidArgumentError, problem, cause: nil)
      end
    end
    private_constant :Texts
  end
end
