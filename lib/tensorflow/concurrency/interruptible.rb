# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Runs a call that may loop or wait forever on a helper thread, so that the caller stays
    # interruptible. An exception or a kill that ends the wait cancels the call; a trap handler that
    # returns does not.
    module Interruptible
      class << self
        # Called each second of a wait, once a cluster has been joined.
        attr_accessor :watchdog

        def run(call, device)
          cancellation = Native::Cancellation.new
          worker = nil
          # Masked, so that no thread starts which the `ensure` does not know of.
          Thread.handle_interrupt(Object => :never) do
            worker = Thread.new { attempt(call, device, cancellation) }
          end
          await(worker)
          raise worker.value if worker.value.is_a?(Exception)

          worker.value
        ensure
          stop(worker, cancellation) if worker&.alive?
        end

        # While a fork waits, calls keep the GVL. A long one would stall every thread, and nobody
        # could cancel it.
        def wait_for_fork
          sleep(ForkGate::POLL_SECONDS) while Native.fork_waiting?
        end

        private

        def attempt(call, device, cancellation)
          wait_for_fork
          call.run(device, cancellation)
        rescue StandardError => e
          e
        end

        def stop(worker, cancellation)
          cancellation.cancel
          await(worker)
        end

        def await(worker)
          watchdog&.call until worker.join(1)
        end
      end
    end
  end
end
