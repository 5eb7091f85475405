# frozen_string_literal: true

module TensorFlow
  module Formats
    # A protocol buffer, read one level at a time. Callers name fields by number, as the .proto files do.
    #
    # The messages around a model (signatures, checkpoints, events) are small and read once, and a graph inside one
    # stays a String of bytes.
    class Proto
      VARINT = 0
      LENGTH_PREFIXED = 2
      FIXED_BYTES = {1 => 8, 5 => 4}.freeze
      # A `float` field; a plain Float is written as a `double`.
      Single = Struct.new(:value)

      class << self
        # From field numbers to values: a Hash is a message, an Array repeats the field, and nil leaves it out.
        def encode(fields)
          fields.each_with_object(String.new) do |(number, values), bytes|
            (values.is_a?(Array) ? values : [values]).compact.each { |value| bytes << field(number << 3, value) }
          end
        end

        # A `map<string, Message>` field.
        def map(entries) = entries.map { |key, value| {1 => key, 2 => value} }

        def shape(dims) = dims ? {2 => dims.map { |size| {1 => size || -1} }} : {3 => true}

        private

        def field(key, value)
          case value
          when Hash then field(key, encode(value))
          when String then varint(key | LENGTH_PREFIXED) << varint(value.bytesize) << value.b
          when true, false then field(key, value ? 1 : 0)
          when Integer then varint(key) << varint(value % (2**64))
          when Float then varint(key | 1) << [value].pack("E")
          when Single then varint(key | 5) << [value.value].pack("e")
          end
        end

        def varint(number) = number.digits(128).then { |*rest, last| [*rest.map { _1 | 128 }, last].pack("C*") }
      end

      def initialize(bytes)
        @bytes = bytes.encoding == Encoding::BINARY ? bytes : bytes.b
        @position = 0
        @fields = {}
        read_field while @position < @bytes.size
      end

      def key?(number) = @fields.key?(number)
      def integer(number) = all(number, Integer).last || 0
      def bytes(number) = all(number, String).last || "".b
      def text(number) = texts(number).last || ""
      def texts(number) = all(number, String).map { |bytes| bytes.dup.force_encoding(Encoding::UTF_8).scrub }
      def message(number) = Proto.new(bytes(number))
      def messages(number) = all(number, String).map { |bytes| Proto.new(bytes) }
      def map(number) = messages(number).to_h { |entry| [entry.text(1), entry.message(2)] }

      # Reads a TensorShapeProto; an absent one has an unknown rank.
      def shape(number)
        shape = message(number)
        return if !key?(number) || shape.integer(3) == 1

        shape.messages(2).map { |dim| dim.integer(1).then { |size| size if size < 2**63 } }
      end

      private

      def all(number, type) = @fields.fetch(number, []).tap { |values| values.all?(type) or damaged! }

      def read_field
        number, type = read_varint.divmod(8)
        damaged! if number.zero?
        (@fields[number] ||= []) << read_value(type)
      end

      def read_value(type)
        return read_varint if type == VARINT

        read_bytes(type == LENGTH_PREFIXED ? read_varint : FIXED_BYTES[type])
      end

      def read_bytes(length)
        damaged! unless length && @position + length <= @bytes.size
        @bytes.byteslice((@position += length) - length, length)
      end

      def read_varint
        number = 0
        0.step(63, 7) do |shift|
          byte = @bytes.getbyte((@position += 1) - 1) or break
          number |= (byte & 127) << shift
          return number if byte < 128
        end
        damaged!
      end

      def damaged! = raise(DataLossError, "the file is cut short, damaged or of another kind")
    end
  end
end
