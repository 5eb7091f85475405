# frozen_string_literal: true

module TensorFlow
  module IO
    # Writes a TFRecord file. It appears whole at {#close}, and until then any old one stays.
    # Several threads may share a writer.
    #
    # @example
    #   Tf::IO::TFRecordWriter.open("words.tfrecord") { |writer| writer << "one" << "two" }
    #   Tf::Data::Dataset.tf_records("words.tfrecord").to_a # => ["one", "two"]
    class TFRecordWriter
      include Dispatch::Support

      BUFFER_BYTES = 4 * 1024 * 1024
      # What a record takes in the file beside its own bytes.
      FRAME_BYTES = 16
      private_constant :BUFFER_BYTES, :FRAME_BYTES

      # Yields a new writer, closes it, and returns the block's result. If the block does not reach
      # its end, no file is written. To keep the records so far, call {#close} before a `break`.
      def self.open(path, options = nil, compression_type: options, &block)
        writer = new(path, compression_type:)
        block ? writer.__send__(:lend, &block) : writer
      end

      # `compression_type:` is `:gzip` or `:zlib`. As in Python, it may come second instead.
      def initialize(path, options = nil, compression_type: options)
        raise ArgumentError, "use TFRecordWriter.open for a block" if block_given?

        compression = option(compression_type || "", "compression_type", "", "GZIP", "ZLIB")
        @path = local_file(path)
        @generation = Concurrency::ProcessLocal.generation
        @lock = Concurrency::Lock.new
        @records = []
        @bytes = 0
        @spool = RecordSpool.new(@path, compression)
        @state = :open
        ObjectSpace.define_finalizer(self, @spool.reminder)
      end

      # Adds one record: a String, or a scalar string tensor. Returns the writer.
      def write(record)
        bytes = record_bytes(record)
        while_open do
          @records << bytes
          @bytes += bytes.bytesize + FRAME_BYTES
          spill if @bytes >= BUFFER_BYTES
        end
        self
      end

      # The same as {#write}.
      alias << write

      # Moves the records so far out of memory. The file still appears only at {#close}.
      def flush
        while_open { spill }
        self
      end

      # Puts the file in place. Closing again does nothing.
      def close
        check_process
        @lock.synchronize do
          while_open { publish } unless @state == :closed
        ensure
          @spool.close
        end
        nil
      end

      # Closes the writer without writing the file.
      def discard
        return unless own_process?

        @lock.synchronize do
          @state = :closed
          @records.clear
          @spool.close
        end
      end

      # Its class and path.
      def inspect = "#<#{self.class} #{@path}>"

      private

      def lend
        yield(self).tap { close }
      rescue Exception # rubocop:disable Lint/RescueException
        discard
        raise
      ensure
        warn_of_early_exit if @state == :open && own_process?
        discard
      end

      # `break` cannot be told from a Timeout, which Ruby 3.1 and 3.2 deliver by `throw`.
      def warn_of_early_exit
        return if Thread.current.status == "aborting"

        warn "tensorflow: #{@path} was not written, since the block of its TFRecordWriter was " \
             "left early; to keep the records so far, call close first"
      end

      def local_file(given)
        path = Files::Paths.full(given)
        if File.path(given).b.match?(%r{\A[a-z][a-z0-9.+-]*://}i)
          invalid!("a TFRecordWriter takes a local path, got #{brief(given)}")
        end
        return path unless File.directory?(path)

        raise FailedPreconditionError, "Cannot write #{path}: it is a directory, and no file"
      end

      def record_bytes(record)
        record = record.value if record.is_a?(Tensor) && record.shape.empty?
        return record.b if record.is_a?(String)

        invalid!("a record must be a String, such as one from serialize_example, " \
                 "got #{brief(record)}")
      end

      def own_process? = @generation == Concurrency::ProcessLocal.generation
      def check_process = own_process? || refuse("was opened before a fork")
      def refuse(reason) = raise(FailedPreconditionError, "the writer of #{@path} #{reason}")

      def while_open
        check_process
        @lock.synchronize do
          refuse("is closed") if @state == :closed
          refuse("failed or was interrupted while it wrote") if @state == :writing
          yield
        end
      end

      # If this is cut short, the spool may hold a part of a record, and the state says so.
      def spill
        @state = :writing
        @spool.append(@records) unless @records.empty?
        @records.clear
        @bytes = 0
        @state = :open
      end

      def publish
        spill
        @state = :writing
        @spool.publish
        @state = :closed
      end
    end
  end
end
