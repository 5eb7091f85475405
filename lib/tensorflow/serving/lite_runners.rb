# frozen_string_literal: true

module TensorFlow
  module Serving
    # The runners of one Lite model. A runner serves one call at a time, so each concurrent caller
    # gets its own.
    #
    # LiteRT gives each runner a pool of its own, and cannot share one. So one model at a time has
    # threads, and the others run on their caller's. The newest model takes them unless it is small,
    # and so does one that works for long while the model that has them is idle.
    class LiteRunners
      # The idle runners, and the number of threads of each.
      Stock = Struct.new(:threads, :idle)
      # Taking the threads costs both models a compilation, so the work must outweigh that.
      COMPILATIONS_TO_OUTWEIGH = 5
      # A tiny model compiles so quickly that one pause for the GC would outweigh it.
      LEAST_CLAIM_SECONDS = 0.05
      # A shorter run gains nothing from threads.
      LONG_RUN_SECONDS = 0.0005
      # Waking the threads takes longer than all of such a model's work on a few rows.
      SMALL_MODEL_BYTES = 100_000
      ALL = ObjectSpace::WeakMap.new
      # How long each model has worked without threads, since one last worked with them.
      CLAIMS = {} # rubocop:disable Style/MutableConstant
      # Held while the threads change hands.
      LOCK = Concurrency::Lock.new

      def initialize(source)
        @source = source
        @reuses_runners = !source.writes_resources?
        # Its key in CLAIMS, which must not keep the model alive.
        @claimant = Object.new
        threads = source.byte_size < SMALL_MODEL_BYTES ? 1 : source.threads
        runner = compile(threads, signature: source.default_signature)
        threads > 1 ? take_threads([runner]) : restock(1, [runner])
      end

      # Yields a runner for one run.
      def use(&)
        # Callers that waited for the GPU with a runner each would all have to compile.
        return LiteGpu.in_turn { lend(@stock, &) } if @source&.gpu?

        stock = @stock
        return lend(stock, &) if @source&.threads == 1
        return lend_and_claim(&) if stock.threads == 1
        return lend(stock, &) if CLAIMS.empty?

        lend_timed(stock, ->(_seconds) { CLAIMS.clear }, &)
      end

      def close
        @source = nil
        restock(1)
      end

      protected

      def give_up_threads
        restock(1) if @stock.threads > 1
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def compile(threads, signature: nil)
        started = now
        runner = @source&.compile(threads, signature:)
        @compile_seconds = now - started
        runner || raise(FailedPreconditionError, "this model is closed")
      end

      def take_threads(idle = [])
        LOCK.synchronize do
          threads = @source&.threads || 1
          others = threads > 1 ? ALL.keys : []
          others.each { |runners| runners.give_up_threads } # rubocop:disable Style/SymbolProc
          CLAIMS.clear
          restock(threads, idle)
          ALL[self] = self
        end
      end

      def restock(threads, idle = [])
        old = @stock&.idle || []
        @stock = Stock.new(threads, idle)
        old.pop&.close until old.empty?
      end

      def lend_and_claim(&)
        enough = [COMPILATIONS_TO_OUTWEIGH * @compile_seconds, LEAST_CLAIM_SECONDS].max
        take_threads if CLAIMS.fetch(@claimant, 0) > enough
        claim = ->(seconds) { CLAIMS[@claimant] = CLAIMS.fetch(@claimant, 0) + seconds }
        lend_timed(@stock, claim, &)
      end

      def lend_timed(stock, after_long_run)
        lend(stock) do |runner|
          started = now
          outputs = yield runner
          seconds = now - started
          after_long_run.call(seconds) if seconds > LONG_RUN_SECONDS
          outputs
        end
      end

      def lend(stock)
        runner = stock.idle.pop
        # A runner's threads do not survive a fork.
        runner = stock.idle.pop while runner&.spent?
        outputs = yield(runner ||= compile(stock.threads))
      ensure
        # Without outputs the run has failed or was stopped, which only a GPU's runner outlives.
        is_sound = outputs || runner.is_a?(LiteGpuRunner)
        if is_sound && @reuses_runners && @source && stock.equal?(@stock)
          stock.idle.push(runner)
        else
          runner&.close
        end
      end
    end
  end
end
