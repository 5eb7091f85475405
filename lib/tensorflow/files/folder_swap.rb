# frozen_string_literal: true

require_relative "folder_lock"
require_relative "atomic"

module TensorFlow
  module Files
    # Changes several files of a folder in what others see as one step, while it stays the same folder.
    #
    # A twin made of hard links is swapped into its place, the folder is changed out of sight, and the two are swapped
    # back. A kill or an error in between leaves the twin, which has everything as it was.
    class FolderSwap
      # Yields where the folder is meanwhile. The caller holds its lock, and removes `staging` afterwards.
      def self.for(folder, staging, &) = new(folder, File.join(staging, "twin")).cover(&)

      def initialize(folder, twin)
        @folder = folder
        @twin = twin
        @linked = {}
      end

      def cover
        return yield @folder unless make_twin

        FolderLock.writing(@twin) do
          next yield @folder unless Native.exchange(@twin, @folder)

          yield @twin
          raise Errno::EBUSY, @folder unless Native.exchange(@twin, @folder)

          keep_newcomers(@twin, @folder)
        end
      end

      private

      # False where the file system has no hard links, or refuses them for another user's file.
      def make_twin
        mirror(@folder, @twin)
        true
      rescue SystemCallError
        false
      end

      def mirror(original, twin)
        stat = File.lstat(original)
        if stat.directory?
          Dir.mkdir(twin)
          Paths.children(original).each { |name| mirror(File.join(original, name), File.join(twin, name)) }
          Atomic.copy_access(stat, twin)
        else
          stat.symlink? ? File.symlink(File.readlink(original), twin) : File.link(original, twin)
        end
        @linked[twin] = File.lstat(twin).ino
      rescue Errno::ENOENT
        nil # Its owner has just removed it.
      end

      # Moves over what other programs wrote while the twin stood in.
      def keep_newcomers(twin, original)
        stat = File.lstat(twin)
        if @linked[twin] != stat.ino
          File.rename(twin, original)
        elsif stat.directory?
          Paths.children(twin).each { |name| keep_newcomers(File.join(twin, name), File.join(original, name)) }
        end
      end
    end
  end
end
