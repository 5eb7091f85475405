# frozen_string_literal: true

module TensorFlow
  module Data
    # One reading of a Pipeline: TensorFlow's iterator, with its threads and buffers, and the caches that it fills.
    #
    # OpenPasses holds each pass until it is closed. So a pass must not refer to a user's block, through which it would
    # keep its own Enumerator alive.
    class Pass
      include Dispatch::Support

      def initialize
        @pid = Process.pid
        @caches = []
        @loss_counts = []
        @failed = @reading_ahead = @sound = false
        @lock = Concurrency::Lock.new
      end

      def fills(cache) = @caches << cache

      # The block builds the input of a step that reads ahead on other threads.
      def reading_ahead
        outer = @reading_ahead
        @reading_ahead = true
        yield
      ensure
        @reading_ahead = outer
      end

      # The source of a cache. Where nothing reads ahead, each of its errors reaches `advance`, and needs no count.
      def watch(source, attrs)
        return source unless @reading_ahead

        count = LossCount.new
        @loss_counts << count
        count.watch(source, attrs)
      end

      # An AnonymousIterator's handle is only a name, so the garbage collector never destroys the iterator. That waits
      # for its threads, and `close` does it without the GVL.
      def start(dataset, attrs)
        @attrs = attrs
        Dispatch::Scope.eagerly do
          Thread.handle_interrupt(Object => :never) { @iterator = op(:AnonymousIterator, attrs) }
          op(:MakeIterator, dataset, @iterator)
        end
      end

      # The tensors of the next element, or nil at the end.
      def advance
        # An interrupt cancels the read, after which the steps may end too soon.
        @sound = false
        tensors = next_tensors
        @sound = true
        @caches.each(&:note_progress)
        tensors
      end

      # Any thread may call it, and more than once.
      def close
        # The threads and files of a pass from before a fork are the parent's.
        return unless @pid == Process.pid

        Thread.handle_interrupt(Object => :never) do
          @lock.synchronize do
            note_stop if @sound
          ensure
            @sound = false
            destroy_iterator if @iterator
            @failed ||= @loss_counts.any?(&:any?)
            @caches.shift.close(failed: @failed) until @caches.empty?
          end
        end
      end

      private

      def next_tensors
        Dispatch::Scope.eagerly { op(:IteratorGetNext, @iterator, @attrs) }
      rescue OutOfRangeError
        nil
      rescue Error
        # A prefetch reads on past an error, so a cache may now look whole although it lacks an element.
        @failed = true
        raise
      end

      def note_stop
        # At exit no thread can start, as a read needs.
        return unless Thread.main.alive?

        # Later steps go first, since asking an unfinished cache cuts short what it gives them.
        @caches.reverse_each(&:note_stop)
      end

      def destroy_iterator
        Concurrency::Interruptible.wait_for_fork
        Dispatch::Scope.eagerly { op(:DestroyResourceOp, @iterator) }
        @iterator = nil
      end
    end
    private_constant :Pass
  end
end
