# frozen_string_literal: true

require "openssl"
require_relative "disk"
require_relative "progress"

module TensorFlow
  module Hub
    # A file as the server describes it. Its size may be unknown, but never its hash.
    class RemoteFile
      attr_reader :name, :commit, :digest

      def initialize(repository, name, commit:, digest:, size:)
        @repository = repository
        @name = name
        @commit = commit
        @digest = digest
        @size = size
      end

      def same_as?(path)
        return false unless File.file?(path)

        Disk.reading(path) { [nil, File.size(path)].include?(@size) && digest_of(path) == @digest }
      end

      # Raises unless the file at the path ends up whole and right.
      def save(path)
        file = Disk.writing(path) { File.open(path, "wb") }
        # With a buffer, `close` would meet a full disk again, and so would a forked child.
        file.sync = true
        receive(file)
        Disk.writing(path) { file.fsync }
        damaged("its hash is wrong") unless same_as?(path)
      ensure
        file&.close
      end

      private

      def title = "#{@name} of #{@repository.name}"

      def receive(file)
        progress = Progress.new(title)
        done = 0
        @repository.read(@name, @commit) do |piece, size|
          @size ||= size
          done += piece.bytesize
          damaged("it is longer than #{@size} bytes") if @size && done > @size
          Disk.writing(file.path) { file.write(piece) }
          piece.clear # Frees it now, and not at some later collection.
          progress.show(done, @size)
        end
        cut_off(done) if @size && done < @size
      ensure
        progress&.finish
      end

      def digest_of(path)
        hash = OpenSSL::Digest.new(@digest.size == 64 ? "SHA256" : "SHA1")
        hash << "blob #{File.size(path)}\0" if @digest.size == 40
        hash.file(path).hexdigest
      end

      def cut_off(done)
        raise UnavailableError, "#{title} was cut off after #{done} of #{@size} bytes. Try again"
      end

      def damaged(fault) = raise(DataLossError, "#{title} arrived damaged: #{fault}. Try again")
    end
  end
end
