# frozen_string_literal: true

require_relative "varint"

module TensorFlow
  module Formats
    # A checkpoint's PREFIX.index: a table in LevelDB's format, from each key to the place and type
    # of its tensor. It is read here since RestoreV2 must be told each dtype, and no op lists them.
    # The checksums are left to RestoreV2.
    class BundleIndex
      FOOTER_BYTES = 48
      MAGIC = [0xdb4775248b80fb57].pack("Q<")
      # The table's first entry, about the bundle as a whole.
      HEADER = ""
      # The byte after each block.
      NO_COMPRESSION = 0

      def initialize(bytes)
        @bytes = bytes
        damaged! unless bytes.bytesize >= FOOTER_BYTES && bytes.end_with?(MAGIC)
        footer = bytes.byteslice(-FOOTER_BYTES..).bytes
        2.times { varint(footer) } # The place of a block that bundles do not use.
        places = block(footer).values
        @entries = {}
        places.each { |place| @entries.update(block(place.bytes)) }
      end

      # How many data files there are.
      def shards = Native.decode_proto(:BundleHeaderProto, entry(HEADER))[:num_shards]

      # TensorFlow's number for the dtype of a key's tensor.
      def dtype_code(key) = Native.decode_proto(:BundleEntryProto, entry(key))[:dtype]

      private

      def entry(key) = @entries.fetch(key.b) { damaged! }

      # The entries of the block whose offset and size are at the front of `place`. Each key is
      # stored as how many bytes it shares with the one before, and the rest.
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

      # The bytes of a block's entries, without the 4-byte offsets and their count that follow.
      def contents(offset, size)
        block_end = offset + size
        damaged! unless size >= 4 && block_end < @bytes.bytesize
        damaged! unless @bytes.getbyte(block_end) == NO_COMPRESSION
        offset_count = @bytes.unpack1("L<", offset: block_end - 4)
        length = size - (4 * (offset_count + 1))
        damaged! if length.negative?
        @bytes.byteslice(offset, length).bytes
      end

      # Takes a number off the front of the Array.
      def varint(bytes) = Varint.decode { bytes.shift } || damaged!

      def damaged! = raise(DataLossError, "the checkpoint's index is cut short or damaged")
    end
  end
end
