# frozen_string_literal: true

require "fileutils"

module TensorFlow
  module Data
    # The files that one pass writes for `cache(filename)`, in a folder of its own under `filename.drafts`.
    #
    # Left to write under the real name, TensorFlow refuses to run after a kill or beside another pass, and deletes
    # whatever matches the glob `filename_0*`.
    class CacheDraft
      # The index makes a cache count as written, so it is moved last.
      SUFFIXES = %w[.data-00000-of-00001 .index].freeze
      # A file in each draft that its writer keeps locked. The system unlocks it however that process ends.
      CLAIM = "claim"
      DRAFT_NAME = /\A\h{16}\z/

      def self.written?(filename) = File.exist?("#{filename}.index")

      # The name under which a pass reads the cache, or else writes it.
      def self.prefix_for(filename, pass)
        return filename if written?(filename)

        draft = new(filename)
        pass.fills(draft)
        draft.create
        draft.prefix
      end

      attr_reader :prefix

      def initialize(filename)
        @name = filename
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
          remove_unclaimed
          FileUtils.mkdir_p(@folder)
          @claim = File.new(File.join(@folder, CLAIM), "w")
          @claim.flock(File::LOCK_EX)
        end
      rescue SystemCallError => e
        error = e.is_a?(Errno::ENOSPC) ? ResourceExhaustedError : PermissionDeniedError
        raise error, failure(e)
      end

      # This is asked while the pass is sound, since cancelling it can lose an element and still end the draft.
      def note_progress
        @whole = true if !@whole && CacheDraft.written?(@prefix)
      end

      def note_stop = nil

      # The pass gave the right elements even if they cannot be kept, so that is only a warning.
      def close(failed:)
        return unless File.directory?(@drafts)

        exclusively do
          publish if @whole && !failed
        ensure
          FileUtils.rm_rf(@folder)
          remove_unclaimed
        end
      rescue SystemCallError => e
        warn failure(e)
      ensure
        @claim&.close
      end

      private

      def failure(error) = "Cannot write the cache #{@name}: #{error.class.new.message}"

      # The first whole draft wins, so a reader never sees files of two.
      def publish
        return if CacheDraft.written?(@filename)

        SUFFIXES.each do |suffix|
          File.open(@prefix + suffix, &:fsync)
          File.rename(@prefix + suffix, @filename + suffix)
        end
      end

      def remove_unclaimed
        return unless File.directory?(@drafts)

        Dir.children(@drafts, encoding: "BINARY").grep(DRAFT_NAME) do |name|
          folder = File.join(@drafts, name)
          FileUtils.rm_rf(folder) if File.owned?(folder) && unclaimed?(folder)
        end
        Dir.rmdir(@drafts) if Dir.empty?(@drafts)
      end

      def unclaimed?(folder)
        File.open(File.join(folder, CLAIM), "a") { |claim| claim.flock(File::LOCK_EX | File::LOCK_NB) }
      end

      # Keeps other threads and processes from starting, ending or removing a draft of this cache.
      def exclusively
        path = "#{@filename}.lockfile"
        loop do
          File.open(path, "a") do |file|
            file.flock(File::LOCK_EX)
            # The last holder deletes the file, and a lock on a deleted one keeps nobody out.
            next unless File.identical?(file, path)

            begin
              return yield
            ensure
              File.delete(path)
              # A child forked meanwhile has the file open too.
              file.flock(File::LOCK_UN)
            end
          end
        end
      end
    end
    private_constant :CacheDraft
  end
end
