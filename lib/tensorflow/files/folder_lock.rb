# frozen_string_literal: true

require_relative "../concurrency/own_thread"

module TensorFlow
  module Files
    # A readers-writer lock on a folder, across threads and processes. It keeps a save of several
    # files from being read while it is replaced.
    #
    # The lock is a flock on the folder itself, so reading needs no right to write, and a kill
    # releases it.
    #
    # The block runs on an OwnThread. A Timeout or `Thread#kill` ends the wait for the lock, but
    # lets a started block finish.
    class FolderLock
      # Readers that overlap would keep a writer out for good. So a writer that has to wait locks
      # this file, and new readers queue behind it.
      QUEUE = ".saving-queue"
      MAX_WAIT_SECONDS = 300
      # The thread-local Array of the open folders that a block's thread has locked.
      HELD = :tensorflow_locked_folders

      class << self
        def reading(folder, &) = new(folder, File::LOCK_SH).hold(&)
        def writing(folder, &) = new(folder, File::LOCK_EX).hold(&)
      end

      def initialize(folder, mode)
        @folder = folder
        @mode = mode
        @waiting = true
      end

      # A nested call on the same folder keeps the outer lock, so never write inside `reading`.
      def hold(&)
        held = Thread.current[HELD]
        return yield if held&.any? { |folder| File.identical?(folder, @folder) }
        # In the queue, it could wait for a writer who waits for the lock that it already holds.
        return locked(queue: false, &) if held

        # Only `lock` lifts the mask.
        Concurrency::OwnThread.run_masked(watch: method(:limit_wait)) do
          Thread.current[HELD] = []
          locked(queue: true, &)
        end
      end

      private

      def limit_wait(holder)
        return if Concurrency::OwnThread.wait(holder, MAX_WAIT_SECONDS) || !@waiting

        raise DeadlineExceededError,
              "another process has kept a flock on #{@folder} for #{MAX_WAIT_SECONDS} seconds"
      end

      def locked(queue:)
        folder = acquire(queue)
        @waiting = false
        Thread.current[HELD] << folder if folder
        yield
      ensure
        Thread.current[HELD].delete(folder)
        release(folder)
      end

      # The open and locked folder, or nil if it cannot be opened.
      def acquire(queue)
        loop do
          folder = open_file(@folder, File::RDONLY)
          return unless folder

          queue ? lock_in_turn(folder) : lock(folder, @mode)
          # A FolderSwap may have put another folder at the path during the wait.
          acquired = File.identical?(folder, @folder)
          return folder if acquired
        ensure
          release(folder) unless acquired
        end
      end

      def lock_in_turn(folder)
        return if writer? && lock(folder, @mode | File::LOCK_NB)

        path = File.join(@folder, QUEUE)
        queue = open_file(path, writer? ? File::RDWR | File::CREAT : File::RDONLY, File::NOFOLLOW)
        lock(queue, @mode) if queue
        lock(folder, @mode)
      ensure
        remove(path) if queue && writer?
        release(queue)
      end

      def writer? = @mode == File::LOCK_EX

      # If the folder cannot be opened, the block still runs, and raises a more telling error.
      def open_file(path, *flags)
        File.open(path, flags.reduce(File::NONBLOCK, :|))
      rescue SystemCallError
        nil
      end

      # A file system without locks still has to save and load.
      def lock(file, mode)
        Thread.handle_interrupt(Object => :immediate) { file.flock(mode) }
      rescue SystemCallError
        true
      end

      # Closing alone would leave the lock with a child that was forked meanwhile.
      def release(file)
        file&.flock(File::LOCK_UN)
      rescue SystemCallError
        nil
      ensure
        file&.close
      end

      def remove(path)
        File.unlink(path)
      rescue SystemCallError
        nil
      end
    end
  end
end
