# frozen_string_literal: true

require "monitor"
require_relative "trap"

module TensorFlow
  module Concurrency
    # A reentrant lock that also works in a `trap` handler, where Ruby refuses to wait for a Mutex
    # or a Monitor.
    class Lock
      POLL_SECONDS = 0.001

      def initialize
        @monitor = Monitor.new
        @thread = nil
      end

      def owned? = @monitor.mon_owned?

      # Whether a paused Fiber of this thread has it. Without a scheduler, that one cannot go on
      # while this one waits.
      def held_by_paused_fiber?
        return false unless @thread.equal?(Thread.current) && @monitor.mon_locked?

        !owned? && Fiber.current_scheduler.nil?
      end

      def synchronize(&)
        if held_by_paused_fiber?
          raise FailedPreconditionError,
                "a paused Fiber or Enumerator of this thread is using this, so waiting never ends"
        end

        Trap.running? ? synchronize_in_trap(&) : synchronize_waiting(&)
      end

      private

      def noting_thread
        outer = @thread
        @thread = Thread.current
        yield
      ensure
        @thread = outer
      end

      def synchronize_waiting(&)
        entered = false
        @monitor.synchronize do
          entered = true
          noting_thread(&)
        end
      ensure
        # A waiter that is interrupted just as Ruby wakes it takes that wake-up with it, so wake the
        # next one.
        @monitor.exit if !entered && @monitor.try_enter
      end

      def synchronize_in_trap(&)
        return yield if owned?

        begin
          sleep(POLL_SECONDS) until @monitor.try_enter
          noting_thread(&)
        ensure
          @monitor.exit if owned?
        end
      end
    end
  end
end
