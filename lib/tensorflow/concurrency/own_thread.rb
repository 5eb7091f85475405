# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Runs a block on a new thread, and gives its result or raises its error.
    #
    # This is how to hold a flock for long. A `trap` handler or another fiber can then wait for the
    # lock, which it could not if its own thread held it.
    module OwnThread
      class << self
        # A Timeout or a kill of the caller stops the block.
        def run(&) = run_masked { Thread.handle_interrupt(Object => :immediate, &) }

        # Here they stop it only where it lifts the mask itself. `watch` is called with the thread
        # once that has started, and may raise to give up.
        def run_masked(watch: nil, &work)
          thread = nil
          # The new thread inherits this mask.
          Thread.handle_interrupt(Object => :never) { thread = Thread.new { attempt(&work) } }
          watch&.call(thread)
          deliver(*wait(thread).value)
        ensure
          Thread.handle_interrupt(Object => :never) { wait(thread.kill) } if thread&.alive?
        end

        # As Thread#join, which under a fiber scheduler Ruby 3.4 ends whenever the fiber is resumed.
        def wait(thread, seconds = nil)
          deadline = seconds && (now + seconds)
          while thread.alive?
            return if deadline && now >= deadline

            thread.join(deadline && (deadline - now))
          end
          thread
        end

        # For the new thread: the block's result and its error. An exception that ended the thread
        # would also reach the main one, under Thread.abort_on_exception.
        def attempt
          [yield, nil]
        rescue Exception => e # rubocop:disable Lint/RescueException
          [nil, e]
        end

        # For the caller: gives or raises what `attempt` gave.
        def deliver(result, error)
          return result unless error

          error.set_backtrace(error.backtrace + caller)
          raise error
        end

        private

        def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      end
    end
  end
end
