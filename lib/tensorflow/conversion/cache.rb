# frozen_string_literal: true

require "zlib"
require_relative "../concurrency/own_thread"
require_relative "../files/atomic"
require_relative "../files/lock_file"

module TensorFlow
  module Conversion
    # Converted models on disk, which processes share. An entry is a .tflite file, or a text that
    # says why there can be none. Each ends in its checksum, which LiteRT does not mind.
    class Cache
      ENTRY = /\A\h{64}\.(tflite|refused)\z/
      CHECKSUM_BYTES = 4
      UNUSED_SECONDS = 30 * 24 * 60 * 60

      # nil for a user with no home.
      def self.folder
        given = ENV.fetch("TENSORFLOW_CACHE", "")
        return Files::Paths.full(given) unless given.empty?

        home = ENV.fetch("XDG_CACHE_HOME", "")
        home = File.join(Dir.home, ".cache") if home.empty?
        Files::Paths.full(File.join(home, "tensorflow-ruby", "optimized"))
      rescue ArgumentError
        nil
      end

      # It stands for one entry.
      def initialize(folder, key)
        @folder = folder
        @model, @refusal, @lock = %w[tflite refused lock].map { File.join(folder, "#{key}.#{_1}") }
      end

      # The path of the model, or nil if there is none that is whole. Raises the UnimplementedError
      # that the block of `fill` once raised.
      def find
        return @model if read(@model)

        reason = read(@refusal)
        raise UnimplementedError, Files::Paths.text(reason) if reason
      end

      def writable?
        FileUtils.mkdir_p(@folder)
        File.writable?(@folder)
      rescue SystemCallError
        false
      end

      # As `find`, once the block has given the model's bytes. Of several processes, one runs it
      # and the others wait.
      def fill(&)
        remove_unused
        Concurrency::OwnThread.run { Files::LockFile.hold(@lock) { find || store(&) } }
      end

      private

      def checksum(bytes) = [Zlib.crc32(bytes)].pack("V")
      def write(path, bytes) = Files::Atomic.write(path, bytes.b << checksum(bytes))

      def read(path)
        stored = File.binread(path)
        bytes = stored.byteslice(0...-CHECKSUM_BYTES)
        return if bytes.empty? || !stored.end_with?(checksum(bytes))

        File.utime(nil, nil, path) if File.owned?(path) && File.writable?(path)
        bytes
      rescue SystemCallError
        nil
      end

      def store
        write(@model, yield)
        @model
      rescue UnimplementedError => e
        write(@refusal, e.message)
        raise
      end

      def remove_unused
        Files::Paths.children(@folder).select { |name| ENTRY.match?(name.b) }.each do |name|
          path = File.join(@folder, name)
          File.delete(path) if Time.now - File.mtime(path) > UNUSED_SECONDS
        rescue SystemCallError
          next # Another process was quicker.
        end
      end
    end
  end
end
