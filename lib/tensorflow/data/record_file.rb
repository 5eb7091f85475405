# frozen_string_literal: true

module TensorFlow
  module Data
    # Finds out whether a TFRecord file is cut off inside a record's header. TensorFlow reports a
    # cut anywhere else in a record, but takes this one for the end of the file.
    #
    # A record is a header, the data, and the data's 4-byte checksum. The header is the data's
    # length in 8 bytes, and the 4-byte checksum of those.
    class RecordFile
      HEADER_BYTES = 12
      # The header, and the checksum after the data.
      FRAME_BYTES = 16
      # The lengths that differ only in their two lowest bytes are looked for together, by the bytes
      # that they share. In the first such group those are all zeros, which any padding would match,
      # so that one is split by its second byte.
      GROUP = 2**16
      SHORT_GROUP = 2**8
      # Past this length of the last record, walking the file from its start is likely quicker.
      MAX_SEARCHED_LENGTH = 2**24
      CRC32C_POLYNOMIAL = 0x82F63B78
      CHECKSUM_MASK = 0xA282EAD8

      # False for a file that cannot be read, since a pass reports that.
      def self.cut_in_header?(path)
        File.open(path, "rb") { |file| new(file).cut_in_header? }
      rescue SystemCallError, EOFError
        false
      end

      def initialize(file)
        @file = file
        @size = file.size
      end

      # A whole file is known by its last record, which saves reading all the others.
      def cut_in_header? = !ends_with_record? && bytes_after_records.between?(1, HEADER_BYTES - 1)

      private

      def read(offset, count)
        bytes = @file.pread(count, offset)
        raise EOFError, "the file has shrunk" if bytes.size < count

        bytes
      end

      def ends_with_record?
        longest = [@size - FRAME_BYTES, MAX_SEARCHED_LENGTH].min
        shortest = 0
        while shortest <= longest
          size, low_bytes = shortest < GROUP ? [SHORT_GROUP, 1] : [GROUP, 2]
          return true if last_record_among?(shortest, [shortest + size - 1, longest].min, low_bytes)

          shortest += size
        end
        false
      end

      # Each length that the last record might have puts its header at another place.
      def last_record_among?(shortest, longest, low_bytes)
        bytes = read(@size - FRAME_BYTES - longest, longest - shortest + HEADER_BYTES)
        high_bytes = [shortest].pack("Q<").byteslice(low_bytes..)
        offset = longest - shortest
        while offset >= 0
          found = bytes.rindex(high_bytes, offset + low_bytes)
          return false if found.nil? || found < low_bytes

          offset = found - low_bytes
          return true if header_at?(bytes, offset, longest - offset)

          offset -= 1
        end
        false
      end

      def header_at?(bytes, offset, length)
        return false unless bytes.unpack1("Q<", offset:) == length

        bytes.unpack1("L<", offset: offset + 8) == checksum(bytes.byteslice(offset, 8))
      end

      # Negative where the last record's data is cut off.
      def bytes_after_records
        offset = 0
        while @size - offset >= HEADER_BYTES
          length = read(offset, 8).unpack1("Q<")
          offset += FRAME_BYTES + length
        end
        @size - offset
      end

      # CRC-32C, rotated and offset as the format has it.
      def checksum(bytes)
        crc = 0xFFFFFFFF
        bytes.each_byte do |byte|
          crc ^= byte
          8.times { crc = crc.odd? ? (crc >> 1) ^ CRC32C_POLYNOMIAL : crc >> 1 }
        end
        crc ^= 0xFFFFFFFF
        (((crc >> 15) | (crc << 17)) + CHECKSUM_MASK) & 0xFFFFFFFF
      end
    end
    private_constant :RecordFile
  end
end
