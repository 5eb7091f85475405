# frozen_string_literal: true

require "securerandom"
require_relative "disk"
require_relative "snapshot"

module TensorFlow
  module Hub
    # One model's part of the cache, laid out as Python's huggingface_hub does it:
    #
    #   blobs/DIGEST            a file's contents
    #   snapshots/COMMIT/FILE   a link to a blob
    #   .no_exist/COMMIT/FILE   there if the commit has no such file
    #   refs/REVISION           the commit of a branch or tag
    class Cache
      attr_reader :name, :root

      def initialize(name)
        @name = name
        @root = Settings.cache
        @key = "models--#{name.sub("/", "--")}"
        @folder = File.join(@root, @key)
      end

      def snapshot(commit) = Snapshot.new(@name, @folder, commit)

      # nil if the revision was never fetched.
      def find(revision) = commit_of(revision)&.then { snapshot(_1) }

      def remember(revision, commit)
        return if commit_of(revision) == commit

        Disk.replace(ref(revision), draft: new_draft) do |draft|
          Disk.writing(draft) { File.write(draft, commit) }
        end
      end

      def note_absent(snapshot, file)
        note = snapshot.absence_note(file)
        Disk.writing(note) { File.write(note, "") } unless File.exist?(note)
      rescue PermissionDeniedError
        nil # A read-only cache is still of use.
      end

      # Puts a RemoteFile in the snapshot. Of several processes, one fetches it and the others wait.
      def store(snapshot, remote)
        path = snapshot.path(remote.name)
        return if remote.same_as?(path)

        blob = File.join(@folder, "blobs", remote.digest)
        Disk.locking(File.join(@root, ".locks", @key, "#{remote.digest}.lock")) do
          # The draft has one name, so the next download clears what a killed one left.
          draft = "#{blob}.incomplete"
          Disk.replace(blob, draft:) { remote.save(_1) } unless remote.same_as?(blob)
          Disk.replace(path, draft: new_draft) { link(_1, blob, remote.name) }
        end
        FileUtils.rm_f(snapshot.absence_note(remote.name))
      end

      private

      def ref(revision) = File.join(@folder, "refs", revision)
      def new_draft = File.join(@folder, ".draft-#{SecureRandom.hex(8)}")

      def commit_of(revision)
        return revision if Names::COMMIT.match?(revision)

        path = ref(revision)
        return unless File.file?(path)

        Disk.reading(path) { File.binread(path, 100) }.to_s.strip[Names::COMMIT]&.encode("UTF-8")
      end

      # The link is relative, so that the cache can be moved.
      def link(draft, blob, file)
        Disk.writing(draft) do
          File.symlink("#{"../" * (file.count("/") + 2)}blobs/#{File.basename(blob)}", draft)
        rescue Errno::EPERM, Errno::ENOTSUP, Errno::ENOSYS
          FileUtils.cp(blob, draft) # Some file systems have no links.
        end
      end
    end
  end
end
