# frozen_string_literal: true

require_relative "folder_lock"
require_relative "atomic"

module TensorFlow
  module Files
    # Changes several files of a folder in what others see as one step. It stays the same folder, so
    # a process that has it open or as its working folder notices nothing.
    #
    # A copy made of hard links is swapped into its place, the folder is changed out of sight, and
    # the two are swapped back. A kill or an error in between leaves the copy, which has everything
    # as it was. Where the system cannot link or swap, the folder is changed in place.
    class FolderSwap
      # Yields where the folder is meanwhile. The caller holds its lock, and removes `staging`.
      def self.for(folder, staging, &) = new(folder, File.join(staging, "copy")).change(&)

      # The copy is made at `spare_path`, and the real folder is there while it is changed.
      def initialize(folder, spare_path)
        @folder = folder
        @spare_path = spare_path
        @copied_inodes = {}
      end

      def change
        return yield @folder unless make_copy

        FolderLock.writing(@spare_path) do
          next yield @folder unless swap

          yield @spare_path
          raise Errno::EBUSY, @folder unless swap

          move_new_files(@spare_path, @folder)
        end
      end

      private

      def swap = Native.exchange(@spare_path, @folder)

      # False where the file system has no hard links, or refuses them for another user's file.
      def make_copy
        link_tree(@folder, @spare_path)
        true
      rescue SystemCallError
        false
      end

      def link_tree(original, copy)
        stat = File.lstat(original)
        if stat.directory?
          Dir.mkdir(copy)
          each_child(original, copy) { |from, to| link_tree(from, to) }
          Atomic.copy_access(stat, copy)
        elsif stat.symlink?
          File.symlink(File.readlink(original), copy)
        else
          File.link(original, copy)
        end
        @copied_inodes[copy] = File.lstat(copy).ino
      rescue Errno::ENOENT
        nil # Its owner has just removed it.
      end

      # Keeps what other programs wrote while the copy was in the folder's place.
      def move_new_files(copy, original)
        stat = File.lstat(copy)
        if @copied_inodes[copy] != stat.ino
          File.rename(copy, original)
        elsif stat.directory?
          each_child(copy, original) { |from, to| move_new_files(from, to) }
        end
      end

      # Yields the path of each entry of `from`, and that of its namesake in `to`.
      def each_child(from, to)
        Paths.children(from).each { |name| yield File.join(from, name), File.join(to, name) }
      end
    end
  end
end
