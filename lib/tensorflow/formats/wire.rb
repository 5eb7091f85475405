# frozen_string_literal: true

require_relative "varint"

module TensorFlow
  module Formats
    # The fields of a protocol buffer as bytes. It reads only what TensorFlow has just written.
    class Wire
      # How a field's value is laid out. This is in the lowest three bits of its tag.
      VARINT = 0
      FIXED64 = 1
      SIZED = 2

      class << self
        # The value is an Integer, true or a String.
        def field(number, value)
          case value
          when true then field(number, 1)
          when Integer then tag(number, VARINT) << Varint.encode(value)
          else tag(number, SIZED) << Varint.encode(value.bytesize) << value.b
          end
        end

        private

        def tag(number, layout) = Varint.encode((number << 3) | layout)
      end

      def initialize(bytes)
        @bytes = bytes
        @place = 0
      end

      # Yields each field's number, its value, and all its bytes.
      def each_field
        while @place < @bytes.bytesize
          start = @place
          number, layout = varint.divmod(8)
          yield number, value(layout), @bytes.byteslice(start...@place)
        end
      end

      private

      def value(layout)
        case layout
        when VARINT then varint
        when SIZED then take(varint)
        else take(layout == FIXED64 ? 8 : 4)
        end
      end

      def take(count) = @bytes.byteslice(@place, count).tap { @place += count }
      def varint = Varint.decode { @bytes.getbyte(@place).tap { @place += 1 } }
    end
  end
end
