# frozen_string_literal: true

require "fileutils"
require_relative "../concurrency/own_thread"

module TensorFlow
  module Hub
    # Changes to the cache that happen whole or not at all, and the errors for those that fail.
    module Disk
      class << self
        def reading(path, &) = explaining("Cannot read #{path}", &)

        # Makes the folder of the path first.
        def writing(path)
          explaining("Cannot write #{path} (HF_HOME chooses the cache's folder)") do
            FileUtils.mkdir_p(File.dirname(path))
            yield
          end
        end

        # The block makes a file or a link at the draft's path, which then replaces `path`.
        def replace(path, draft:)
          writing(draft) { FileUtils.rm_f(draft) }
          yield draft
          writing(path) { File.rename(draft, path) }
        ensure
          FileUtils.rm_f(draft)
        end

        # The file stays, as Python may be waiting on it. The system frees the lock after a kill.
        def locking(path)
          Concurrency::OwnThread.run do
            file = writing(path) { File.open(path, File::RDWR | File::CREAT, 0o664) }
            writing(path) { file.flock(File::LOCK_EX) }
            yield
          ensure
            release(file) if file
          end
        end

        private

        # Closing alone would leave the lock with a child that was forked meanwhile.
        def release(file)
          file.flock(File::LOCK_UN)
        rescue SystemCallError
          nil # This file system has no locks, which taking the lock has already reported.
        ensure
          file.close
        end

        def explaining(what)
          yield
        rescue Errno::ENOSPC, Errno::EDQUOT
          raise ResourceExhaustedError, "#{what}: the disk is full"
        rescue SystemCallError => e
          denied = [Errno::EACCES, Errno::EPERM, Errno::EROFS].include?(e.class)
          raise denied ? PermissionDeniedError : FailedPreconditionError,
                "#{what}: #{SystemCallError.new(nil, e.errno).message}"
        end
      end
    end
  end
end
