# frozen_string_literal: true

require "zlib"

module TensorFlow
  module Data
    # One file of `text_lines` or `tf_records`.
    class SourceFile
      # TensorFlow reads such a name, as gs://bucket/file, through a file system of its own.
      URL = %r{\A[a-z][a-z0-9.+-]*://}i
      HEAD_BYTES = 65_536
      # Enough to tell compressed data from any other.
      SAMPLE_BYTES = 4096
      # The most that deflate can shrink data by.
      MAX_COMPRESSION_RATIO = 1032
      GZIP_MAGIC = "\x1F\x8B".b.freeze

      class << self
        def url?(name) = name.b.match?(URL)

        # Adds the extension's file system for `ruby.gzip://` and `ruby.zlib://`. TensorFlow's own
        # decompression takes a cut-off file for a whole one.
        def register_decompression
          return if @registered

          Dispatch::Runtime.start
          Concurrency::Exclusive.set_up do
            Native.register_decompression unless @registered
            @registered = true
          end
        end
      end

      attr_reader :path

      # `compression` is "", "GZIP" or "ZLIB".
      def initialize(name, compression)
        if name.b.include?("\0")
          raise InvalidArgumentError, "the file name #{name.inspect} holds a NUL byte"
        end

        @path = name.delete_prefix("file://")
        @compression = compression
        SourceFile.register_decompression if decompressed_here?
      end

      # The two inputs of TensorFlow's reader.
      def reader_name = decompressed_here? ? "ruby.#{@compression.downcase}://#{@path}" : @path
      def reader_compression = decompressed_here? ? "" : @compression

      # An upper bound on its lines or records. It is 0 for an absent file, which raises when read.
      def max_elements
        return Float::INFINITY if SourceFile.url?(@path)

        File.size?(@path).to_i * (@compression.empty? ? 1 : MAX_COMPRESSION_RATIO)
      end

      # Read as it is, a compressed file would give lines of noise.
      def check_compression
        return unless @compression.empty?

        sample = read(SAMPLE_BYTES)
        return unless compressed?(sample)

        format = sample.start_with?(GZIP_MAGIC) ? :gzip : :zlib
        raise InvalidArgumentError, "#{@path} is compressed; pass compression_type: :#{format}"
      end

      # Whether it is a plain TFRecord file that ends inside a record's header. The answer is kept
      # until the file changes.
      def cut_in_record_header?
        return false unless @compression.empty? && File.file?(@path)

        stamp = [File.size(@path), File.ctime(@path)]
        known_stamp, cut = @last_check
        return cut if stamp == known_stamp

        cut = RecordFile.cut_in_header?(@path)
        @last_check = [stamp, cut]
        cut
      rescue Errno::ENOENT
        false
      end

      # The first bytes of its contents. Empty if they cannot be read, since a pass reports that.
      def head
        bytes = read(HEAD_BYTES)
        return bytes if @compression.empty?

        with_inflater do |inflater|
          text = inflater.inflate(bytes[0, SAMPLE_BYTES])
          # After the end of a stream, what is left is the next one, still compressed.
          inflater.finished? ? text : text + inflater.flush_next_out
        end
      rescue Zlib::Error
        ""
      end

      private

      def decompressed_here? = !@compression.empty? && !SourceFile.url?(@path)

      # Only a regular file is read, since a pipe would lose those bytes.
      def read(count)
        return "" unless File.file?(@path) && File.readable?(@path)

        File.binread(@path, count) || ""
      end

      # The first bytes alone do not tell: a line or a record's length can start as a header does.
      def compressed?(sample)
        with_inflater do |inflater|
          inflater.inflate(sample)
          inflater.finished? || sample.size == SAMPLE_BYTES
        end
      rescue Zlib::Error
        false
      end

      def with_inflater
        # Adding 32 makes it take both gzip and zlib.
        inflater = Zlib::Inflate.new(Zlib::MAX_WBITS + 32)
        yield inflater
      ensure
        inflater&.reset
        inflater&.close
      end
    end
    private_constant :SourceFile
  end
end
