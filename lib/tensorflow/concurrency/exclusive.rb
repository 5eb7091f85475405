# frozen_string_literal: true

require_relative "lock"
require_relative "own_thread"

module TensorFlow
  module Concurrency
    # Runs work that must never be seen half done: loading code, starting the library, assigning a
    # set of weights.
    #
    # Masking interrupts is not enough for that, since a `trap` handler still runs in the middle,
    # and may raise or look. So the work runs on a thread of its own, one piece at a time, and the
    # caller waits. That thread has no tape, trace or device, and none of the caller's
    # thread-locals, so it is no place for users' code.
    module Exclusive
      @lock = Lock.new
      @paused = false

      class << self
        # For work on weights. A training step changes many in one call of a traced function, so
        # this also waits for such calls on other threads, and holds new ones back.
        def run(&) = set_up { between_function_calls(&) }

        # For work that touches no weights. A Timeout or a kill takes effect once the work has
        # ended.
        def set_up(&)
          return yield if @lock.owned?

          outcome = Thread.handle_interrupt(Object => :never) { on_own_thread(&) }
          OwnThread.deliver(*outcome)
        end

        # Waits for the running work, and starts no other until the block ends.
        def hold_back(&) = @lock.synchronize(&)

        private

        # No mask stops a `trap` handler that raises. Its exception waits for the work too, or the
        # caller's clean-up would race with it.
        def on_own_thread(&)
          worker = Thread.new { OwnThread.attempt { @lock.synchronize(&) } }
          OwnThread.wait(worker).value
        ensure
          OwnThread.wait(worker) if worker
        end

        def between_function_calls
          return yield if @paused

          begin
            @paused = true
            Native.pause_functions
            yield
          ensure
            Native.resume_functions
            @paused = false
          end
        end
      end
    end
  end
end
