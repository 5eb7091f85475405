# frozen_string_literal: true

require_relative "snapshot"

module TensorFlow
  module Keras
    module Building
      # Builds a layer once, and whole or not at all.
      #
      # `build` is users' code, so it runs on the caller's thread and stays interruptible. Other
      # threads wait for it, and whatever ends it early is undone.
      class Construction
        # The phase goes from :unbuilt to :making while `build` runs, to :restoring while a deferred
        # restore fills the weights, and then to :done.
        def initialize(phase = :unbuilt)
          @lock = Concurrency::Lock.new
          @first_call = Concurrency::Lock.new
          @phase = phase
        end

        def done? = @phase == :done
        def weights_made? = @phase == :restoring || done?
        def running_here? = @lock.owned?

        # While another thread is making the layer's weights, this one sees the layer as it was
        # before.
        def snapshot_for_others = (@snapshot if @phase == :making && !running_here?)

        # The block makes the weights. Gives its result, or nil if they were there already.
        def run(state, &)
          return if done?

          if running_here?
            raise FailedPreconditionError, "#{state.owner.name} cannot be called from its own " \
                                           "build, or from a trap during it"
          end

          @lock.synchronize { attempt(state, &) unless done? }
        end

        # Runs the block while no other thread is in one.
        def first_call(&) = @first_call.held_by_paused_fiber? ? yield : @first_call.synchronize(&)

        # A lock cannot be dumped.
        def marshal_dump = done? ? :done : :unbuilt
        def marshal_load(phase) = initialize(phase)

        private

        def attempt(state, &)
          undo_unless_done # In a forked child, the thread that was building is gone.
          @snapshot = Snapshot.new(state)
          @phase = :making
          result = Dispatch::Scope.eagerly(&)
          @phase = :restoring
          Dispatch::Scope.eagerly { state.variables_made }
          @phase = :done
          result
        ensure
          Thread.handle_interrupt(Object => :never) { undo_unless_done }
        end

        def undo_unless_done
          unless done?
            @snapshot&.roll_back
            @phase = :unbuilt
          end
          @snapshot = nil
        end
      end
    end
  end
end
