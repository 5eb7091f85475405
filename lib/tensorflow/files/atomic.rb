# frozen_string_literal: true

require_relative "staging"

module TensorFlow
  module Files
    # Makes files appear whole or not at all, so that a kill in mid-save leaves the last good copy.
    module Atomic
      class << self
        # Yields an empty folder on the destination's file system, and removes it afterwards.
        def staging(destination, &)
          writing(destination) do
            FileUtils.mkdir_p(File.dirname(destination))
            Staging.within(File.dirname(destination), &)
          end
        end

        def write(destination, bytes) = file(destination) { |draft| File.binwrite(draft, bytes) }

        # The block writes to the path that it is given. A link at the destination stays, and leads
        # to the new file.
        def file(destination)
          target = writing(destination) { Paths.target(destination) }
          if File.exist?(target) && !File.file?(target)
            raise FailedPreconditionError,
                  "Cannot write #{destination}: it is a #{File.ftype(target)}, and no file"
          end

          staging(target) do |folder|
            draft = File.join(folder, "draft")
            yield draft
            finish(draft, like: target)
            File.rename(draft, target)
          end
        end

        # Readies a draft for its rename: flushes it to disk, and gives it the owner and mode of
        # the file that it replaces.
        def finish(draft, like:)
          File.open(draft, &:fsync)
          copy_access(File.stat(like), draft) if File.file?(like)
        end

        def copy_access(stat, path)
          # Only root may give a file away, and others only to a group that they are in.
          where_allowed { File.chown(nil, stat.gid, path) }
          where_allowed { File.chown(stat.uid, nil, path) }
          where_allowed { File.chmod(stat.mode & 0o7777, path) }
        end

        # Raises the gem's error, with the destination's name, for one of the system's.
        def writing(destination, &) = Paths.explaining("Cannot write #{destination}", &)

        private

        # Some file systems have neither owners nor modes.
        def where_allowed
          yield
        rescue Errno::EPERM, Errno::EINVAL, Errno::ENOTSUP, Errno::ENOSYS
          nil
        end
      end
    end
  end
end
