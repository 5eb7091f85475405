# frozen_string_literal: true

require_relative "lock"

module TensorFlow
  module Concurrency
    # A Lock that threads get in the order of their arrival. A plain one goes straight back to a
    # thread that takes it in a loop, since that thread still has the GVL.
    class FairLock
      def initialize
        @lock = Lock.new
        # Held by the last to arrive, until it is done.
        @last_place = Lock.new
      end

      def synchronize(&)
        # A handler cannot queue behind threads that wait for the one that it has paused.
        return @lock.synchronize(&) if @lock.owned? || Trap.running?

        place = Lock.new
        place.synchronize do
          ahead = @last_place
          @last_place = place
          ahead.synchronize { nil }
          @lock.synchronize(&)
        end
      end
    end
  end
end
