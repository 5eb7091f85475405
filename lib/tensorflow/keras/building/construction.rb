# frozen_string_literal: true

require_relative "snapshot"

module TensorFlow
  module Keras
    # Builds a layer once, and whole or not at all.
    #
    # `build` is users' code, so it runs on the caller's thread and stays interruptible. Other threads wait for it,
    # and whatever ends it early is undone.
    class Construction
      def initialize(phase = :unbuilt)
        @lock = Concurrency::Lock.new
        @first_call = Concurrency::Lock.new
        # Then :making while `build` runs, :restoring while a deferred restore fills the weights, and :done.
        @phase = phase
      end

      def done? = @phase == :done
      def weights_made? = @phase == :restoring || done?
      def under_way_here? = @lock.owned?

      # The layer as it was, for those who look at it while another thread is making its weights.
      def earlier_view = (@snapshot&.tracked if @phase == :making && !under_way_here?)

      # The block makes the weights. Gives its result, or nil if they were there already.
      def run(layer, &)
        return if done?

        if under_way_here?
          raise FailedPreconditionError, "#{layer.name} cannot be called from its own build, or from a trap during it"
        end

        @lock.synchronize { attempt(layer, &) unless done? }
      end

      # Calls take turns until one has come through, since `call` may make weights too, with `||=`.
      def first_call(&) = @first_call.synchronize(&)

      # A lock cannot be dumped.
      def marshal_dump = done? ? :done : :unbuilt
      def marshal_load(phase) = initialize(phase)

      private

      def attempt(layer, &)
        # In a forked child, the thread that was building is gone.
        settle
        @snapshot = Snapshot.new(layer)
        @phase = :making
        result = Dispatch::Scope.eagerly(&)
        @phase = :restoring
        Dispatch::Scope.eagerly { layer.__send__(:variables_made) }
        @phase = :done
        result
      ensure
        Thread.handle_interrupt(Object => :never) { settle }
      end

      def settle
        unless done?
          @snapshot&.go_back
          @phase = :unbuilt
        end
        @snapshot = nil
      end
    end
    private_constant :Construction
  end
end
