# frozen_string_literal: true

module TensorFlow
  module Files
    # A lock across threads and processes, on a file that exists only while the lock is wanted.
    #
    # Hold it on an OwnThread. The wait for it can be interrupted, whatever the mask.
    module LockFile
      def self.hold(path)
        loop do
          File.open(path, "a") do |file|
            Thread.handle_interrupt(Object => :immediate) { file.flock(File::LOCK_EX) }
            # The last holder deleted the file, and a lock on a deleted one keeps nobody out.
            next unless File.identical?(file, path)

            begin
              return yield
            ensure
              File.delete(path)
              # Closing alone would leave the lock with a child that was forked meanwhile.
              file.flock(File::LOCK_UN)
            end
          end
        end
      end
    end
  end
end
