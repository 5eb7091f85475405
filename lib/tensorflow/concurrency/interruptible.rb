# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Runs a call that may loop or wait for good on a helper thread, so that the caller stays interruptible.
    # The call is cancelled only once an exception or a kill really ends the wait; a trap handler does not.
    module Interruptible
      class << self
        # Called each second of a wait, once a cluster has been joined.
        attr_accessor :watchdog
      end

      module_function

      def run(call, device)
        cancellation = Native::Cancellation.new
        worker = nil
        Thread.handle_interrupt(Object => :never) { worker = Thread.new { attempt(call, device, cancellation) } }
        await(worker).value.tap { |result| raise result if result.is_a?(Exception) }
      ensure
        stop(worker, cancellation) if worker&.alive?
      end

      def attempt(call, device, cancellation)
        wait_for_fork
        call.run(device, cancellation)
      rescue StandardError => e
        e
      end

      # While a fork waits, calls keep the GVL. A long one would stall every thread, and nobody could cancel it.
      def wait_for_fork
        sleep(0.001) while Native.fork_waiting?
      end

      def stop(worker, cancellation)
        cancellation.cancel
        await(worker)
      end

      def await(worker)
        Interruptible.watchdog&.call until worker.join(1)
        worker
      end
    end
  end
end
