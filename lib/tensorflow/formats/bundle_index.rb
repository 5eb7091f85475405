# frozen_string_literal: true

module TensorFlow
  module Formats
    # A checkpoint's PREFIX.index: a table in LevelDB's format, from each key to the place and type of its tensor.
    # RestoreV2 must be told each dtype, and no op lists them. That op verifies the table's checksums.
    class BundleIndex
      FOOTER_BYTES = 48
      MAGIC = [0xdb4775248b80fb57].pack("Q<")
      # The table's first entry, about the bundle as a whole.
      HEADER = ""

      def initialize(bytes)
        @bytes = bytes
        damaged! unless bytes.bytesize >= FOOTER_BYTES && bytes.end_with?(MAGIC)
        footer = bytes.byteslice(-FOOTER_BYTES..).bytes
        2.times { varint(footer) } # The place of a block that bundles do not use.
        places = block(footer).values
        @entries = places.each_with_object({}) { |place, entries| entries.update(block(place.bytes)) }
      end

      # How many data files there are.
      def shards = Native.decode_proto(:BundleHeaderProto, entry(HEADER))[:num_shards]

      # As TensorFlow numbers it.
      def dtype_code(key) = Native.decode_proto(:BundleEntryProto, entry(key))[:dtype]

      private

      def entry(key) = @entries.fetch(key.b) { damaged! }

      # A key is stored as how much it shares with the one before, and the rest.
      def block(place)
        bytes = contents(varint(place), varint(place))
        entries = {}
        key = "".b
        until bytes.empty?
          shared, rest, value_size = Array.new(3) { varint(bytes) }
          damaged! if shared > key.bytesize || rest + value_size > bytes.size
          key = key.byteslice(0, shared) + bytes.shift(rest).pack("C*")
          entries[key] = bytes.shift(value_size).pack("C*")
        end
        entries
      end

      # A block ends in a list of offsets and their number. The byte after it is 0, for no compression.
      def contents(offset, size)
        damaged! unless size >= 4 && offset + size < @bytes.bytesize && @bytes.getbyte(offset + size).zero?
        length = size - (4 * (@bytes.unpack1("L<", offset: offset + size - 4) + 1))
        length.negative? ? damaged! : @bytes.byteslice(offset, length).bytes
      end

      # Takes it off the front of the Array.
      def varint(bytes)
        number = 0
        0.step(63, 7) do |shift|
          byte = bytes.shift or break
          number |= (byte & 127) << shift
          return number if byte < 128
        end
        damaged!
      end

      def damaged! = raise(DataLossError, "the checkpoint's index is cut short or damaged")
    end
  end
end
