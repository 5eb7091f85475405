# frozen_string_literal: true

require_relative "../files/atomic"

module TensorFlow
  module IO
    # The bytes of a TFRecord file that is still being written. They wait in a file that has no
    # name, so a writer that is dropped or killed leaves nothing behind.
    class RecordSpool
      include Dispatch::Support

      # `compression` is "", "GZIP" or "ZLIB".
      def initialize(path, compression)
        @path = path
        @deflater = deflater(compression) unless compression.empty?
        @file = Files::Atomic.staging(path) { |folder| File.new("#{folder}/spool", "w+b") }
        # Otherwise a forked child would write Ruby's buffer a second time.
        @file.sync = true
      end

      def append(records)
        bytes = framed(records)
        Files::Atomic.writing(@path) { @file.write(@deflater ? @deflater.deflate(bytes) : bytes) }
      end

      def publish
        Files::Atomic.file(@path) do |draft|
          @file.write(@deflater.finish) if @deflater
          @file.rewind
          ::IO.copy_stream(@file, draft)
        end
      end

      def close = @file.close

      # A finalizer for the writer, since its records would otherwise be lost without a word.
      def reminder
        generation = Concurrency::ProcessLocal.generation
        lambda do |_id|
          next if @file.closed? || generation != Concurrency::ProcessLocal.generation

          warn "tensorflow: #{@path} was not written, since its TFRecordWriter was never closed"
        end
      end

      private

      def deflater(compression)
        Loading.library("zlib")
        # Adding 16 asks for gzip's header.
        bits = Zlib::MAX_WBITS + (compression == "GZIP" ? 16 : 0)
        Zlib::Deflate.new(Zlib::DEFAULT_COMPRESSION, bits)
      end

      # TensorFlow adds the lengths and the checksums, which would be slow in Ruby. It writes only
      # whole files, but those can be joined.
      def framed(records)
        Files::Atomic.staging(@path) do |folder|
          Dispatch::Scope.outside_any do
            dataset = op(:TensorSliceDataset, [tensor(records, :string)], output_shapes: [[]])
            op(:DatasetToTFRecord, dataset, "#{folder}/records", "")
          end
          File.binread("#{folder}/records")
        end
      end
    end
    private_constant :RecordSpool
  end
end
