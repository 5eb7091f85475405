# frozen_string_literal: true

require "fileutils"
require_relative "../concurrency/own_thread"
require_relative "../files/lock_file"

module TensorFlow
  module Data
    # Lets one pass fill `cache(filename)`. The pass writes in a folder of its own under
    # `filename.drafts`, and the files are moved into place if they come out whole.
    #
    # Left to write under the real name, TensorFlow refuses to run after a kill or beside another
    # pass, and deletes whatever matches the glob `filename_0*`.
    class FileCacheWriter
      # The index makes a cache count as written, so it is moved last.
      SUFFIXES = %w[.data-00000-of-00001 .index].freeze
      # A file in each pass's folder that stays locked while the pass lives. The system unlocks it
      # however that process ends, which shows that the folder is abandoned.
      OWNER_FILE = "claim"
      FOLDER_NAME = /\A\h{16}\z/

      def self.written?(filename) = File.exist?("#{filename}.index")

      # The name under which a pass reads the cache, or else writes it.
      def self.prefix_for(filename, pass)
        return filename if written?(filename)

        writer = new(filename)
        # Added first, so that the pass cleans up even if `create` is interrupted.
        pass.add_cache_writer(writer)
        writer.create
        writer.prefix
      end

      attr_reader :prefix

      def initialize(filename)
        @given_name = filename
        # The working folder may change before the pass ends.
        @filename = File.absolute_path?(filename) ? filename.b : File.join(Dir.pwd.b, filename.b)
        @drafts = "#{@filename}.drafts"
        @folder = File.join(@drafts, ::Random.urandom(8).unpack1("H*"))
        @prefix = File.join(@folder, "cache")
        @whole = false
      end

      def create
        FileUtils.mkdir_p(File.dirname(@drafts))
        exclusively do
          remove_abandoned_folders
          FileUtils.mkdir_p(@folder)
          @owner_file = File.new(File.join(@folder, OWNER_FILE), "w")
          @owner_file.flock(File::LOCK_EX)
        end
      rescue SystemCallError => e
        error = e.is_a?(Errno::ENOSPC) ? ResourceExhaustedError : PermissionDeniedError
        raise error, failure_message(e)
      end

      # TensorFlow writes the index when its source ends. That proves the files whole only after a
      # read that succeeded, since cancelling one can lose an element and still write the index.
      def after_read
        @whole = true if !@whole && FileCacheWriter.written?(@prefix)
      end

      def before_close = nil

      # The pass gave the right elements even if they cannot be kept, so that is only a warning.
      def close(failed:)
        return unless File.directory?(@drafts)

        exclusively do
          move_into_place if @whole && !failed
        ensure
          FileUtils.rm_rf(@folder)
          remove_abandoned_folders
        end
      rescue SystemCallError => e
        warn failure_message(e)
      ensure
        @owner_file&.close
      end

      private

      # Keeps other threads and processes from adding, moving or removing files of this cache.
      def exclusively(&)
        locked = -> { Files::LockFile.hold("#{@filename}.lockfile", &) }
        # At exit no thread can start.
        Thread.main.alive? ? Concurrency::OwnThread.run_masked(&locked) : locked.call
      end

      # A new error of the same class has the reason without the path of a temporary file.
      def failure_message(error)
        "Cannot write the cache #{@given_name}: #{error.class.new.message}"
      end

      # The first pass to get here wins, so a reader never sees files of two.
      def move_into_place
        return if FileCacheWriter.written?(@filename)

        SUFFIXES.each do |suffix|
          File.open(@prefix + suffix, &:fsync)
          File.rename(@prefix + suffix, @filename + suffix)
        end
      end

      def remove_abandoned_folders
        return unless File.directory?(@drafts)

        Dir.children(@drafts, encoding: "BINARY").grep(FOLDER_NAME).each do |name|
          folder = File.join(@drafts, name)
          FileUtils.rm_rf(folder) if File.owned?(folder) && abandoned?(folder)
        end
        Dir.rmdir(@drafts) if Dir.empty?(@drafts)
      end

      def abandoned?(folder)
        File.open(File.join(folder, OWNER_FILE), "a") do |file|
          file.flock(File::LOCK_EX | File::LOCK_NB)
        end
      end
    end
    private_constant :FileCacheWriter
  end
end
