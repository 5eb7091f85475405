# frozen_string_literal: true

require "monitor"
require_relative "trap"

module TensorFlow
  module Concurrency
    # A reentrant lock that also works in a `trap` handler, where Ruby refuses to wait for a Mutex
    # or a Monitor.
    class Lock
      POLL_SECONDS = 0.001

      def initialize = @monitor = Monitor.new

      def owned? = @monitor.mon_owned?

      def synchronize(&) = Trap.running? ? synchronize_in_trap(&) : synchronize_waiting(&)

      private

      def synchronize_waiting
        entered = false
        @monitor.synchronize do
          entered = true
          yield
        end
      ensure
        # A waiter that is interrupted just as Ruby wakes it takes that wake-up with it, so wake the
        # next one.
        @monitor.exit if !entered && @monitor.try_enter
      end

      def synchronize_in_trap
        return yield if owned?

        begin
          sleep(POLL_SECONDS) until @monitor.try_enter
          yield
        ensure
          @monitor.exit if owned?
        end
      end
    end
  end
end
