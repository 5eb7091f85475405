# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # A `trap` handler runs on top of whatever the main thread was doing, and shares its fiber-local
    # storage.
    module Trap
      PROBE = Mutex.new

      # Ruby shows this only by refusing to lock.
      def self.running?
        Thread.current.equal?(Thread.main) && PROBE.synchronize { false }
      rescue ThreadError
        true
      end
    end
  end
end
