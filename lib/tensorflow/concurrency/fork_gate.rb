# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Makes `fork` wait until no other thread is inside TensorFlow: a lock held there would stay
    # held in the child.
    module ForkGate
      # Past this, a child that may hang is better than a parent that does.
      PATIENCE_SECONDS = 10
      POLL_SECONDS = 0.001

      @lineage = []
      @forks = 0

      class << self
        # Which child of its parent this process is, and so on upwards: the same on each run, and
        # unique within it.
        attr_reader :lineage

        def around(&) = Exclusive.hold_back { when_idle(&) }

        private

        def when_idle
          ordinal = (@forks += 1)
          Native.begin_fork
          begin
            wait_until_idle
            pid = yield
          ensure
            @lineage += [ordinal] if pid&.zero?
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
