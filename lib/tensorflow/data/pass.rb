# frozen_string_literal: true

module TensorFlow
  module Data
    # One reading of a Pipeline: TensorFlow's iterator, with its threads and buffers, and the caches
    # that it fills.
    #
    # OpenPasses holds each pass until it is closed. So a pass must not refer to a user's block,
    # through which it would keep its own Enumerator alive.
    class Pass
      include Dispatch::Support

      # No op raises a DataLossError on demand. A failed assertion of a path and these words is
      # turned into one.
      CUT_OFF = "is cut off inside the header of a record"
      CUT_OFF_ASSERTION = /assertion failed: \[(.* #{CUT_OFF})\]/m

      def initialize
        @generation = Concurrency::ProcessLocal.generation
        @cache_writers = []
        @failed_read_counters = []
        @failed = false
        @reading_ahead = false
        # How often in a row the step that is being built may be read, with no call of a function.
        @unchecked_reads = 1
        @last_read_finished = false
        @lock = Concurrency::Lock.new
      end

      # The writer's `after_read` follows each read that finishes. When the pass stops, it gets
      # `before_close` if the last read finished, and then always `close`.
      def add_cache_writer(writer) = @cache_writers << writer

      # The block builds the input of a step that reads ahead on other threads.
      def reading_ahead
        outer = @reading_ahead
        @reading_ahead = true
        yield
      ensure
        @reading_ahead = outer
      end

      # The block builds the input of a step that may read it so many `times` for one element. Such
      # steps multiply, and where the reads could take long, the input gets a CancellationPoint.
      def reading_repeatedly(times, attrs)
        outer = @unchecked_reads
        too_many = outer * times > CancellationPoint::MAX_UNCHECKED_READS
        @unchecked_reads = too_many ? CancellationPoint::READS_PER_CALL : outer * times
        too_many ? CancellationPoint.throughout(yield, attrs) : yield
      ensure
        @unchecked_reads = outer
      end

      # Wraps the source of a cache. Where nothing reads ahead, `advance` sees each of its errors,
      # so there is nothing to count.
      def count_failed_reads(source, attrs)
        return source unless @reading_ahead

        counter = FailedReadCounter.new
        @failed_read_counters << counter
        counter.wrap(source, attrs)
      end

      # Destroying an iterator waits for its threads, so `close` does it, without the GVL. The
      # garbage collector never does, since an AnonymousIterator's handle is only a name.
      def start(dataset, attrs)
        @attrs = attrs
        Dispatch::Scope.eagerly do
          # An interrupt before the assignment would leak the iterator.
          Thread.handle_interrupt(Object => :never) { @iterator = op(:AnonymousIterator, attrs) }
          op(:MakeIterator, dataset, @iterator)
        end
      end

      # The tensors of the next element, or nil at the end.
      def advance
        # An interrupt cancels the read, after which a cache may look whole although it is not.
        @last_read_finished = false
        tensors = next_tensors
        @last_read_finished = true
        @cache_writers.each(&:after_read)
        tensors
      end

      # Any thread may call it, and more than once.
      def close
        # The threads and files of a pass from before a fork are the parent's.
        return unless @generation == Concurrency::ProcessLocal.generation

        Thread.handle_interrupt(Object => :never) do
          @lock.synchronize do
            check_caches if @last_read_finished
          ensure
            @last_read_finished = false
            # This stops the threads that read ahead, so the counts are final after it.
            destroy_iterator if @iterator
            @failed ||= @failed_read_counters.any?(&:failed?)
            @cache_writers.shift.close(failed: @failed) until @cache_writers.empty?
          end
        end
      end

      private

      def next_tensors
        Dispatch::Scope.eagerly { op(:IteratorGetNext, @iterator, @attrs) }
      rescue OutOfRangeError
        nil
      rescue Error => e
        # A prefetch reads on past an error, so a cache may look whole although it lacks an element.
        @failed = true
        cut_off = e.message.scrub[CUT_OFF_ASSERTION, 1]
        raise DataLossError, cut_off, cause: nil if cut_off

        raise
      end

      def check_caches
        # A check reads on a helper thread, and at exit no thread can start.
        return unless Thread.main.alive?

        # Later steps go first, since checking an unfinished cache cuts short what it gives them.
        @cache_writers.reverse_each(&:before_close)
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
