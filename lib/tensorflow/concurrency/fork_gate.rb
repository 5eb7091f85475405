# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Makes `fork` wait until no other thread is inside TensorFlow: a lock held there would stay
    # held in the child.
    module ForkGate
      # Past this, a child that may hang is better than a parent that does.
      PATIENCE_SECONDS = 10
      POLL_SECONDS = 0.001

      @birth_order = []
      @forks = 0

      class << self
        # Where this process stands in the family: `[2, 1]` is the first child of the second child.
        # Unlike a process id, it is the same on each run of a program.
        attr_reader :birth_order

        def around(&) = Exclusive.hold_back { when_idle(&) }

        private

        def when_idle
          child_number = (@forks += 1)
          Native.begin_fork
          begin
            wait_until_idle
            pid = yield
          ensure
            @birth_order += [child_number] if pid&.zero?
            Native.end_fork
          end
        end

        def wait_until_idle
          deadline = now + PATIENCE_SECONDS
          sleep(POLL_SECONDS) until Native.idle? || now > deadline
        end

        def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      end

      def _fork = ForkGate.around { super }

      # It forks without going through `_fork`.
      def daemon(...) = ForkGate.around { super }

      Process.singleton_class.prepend(self)
    end
  end
end
