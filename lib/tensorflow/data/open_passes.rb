# frozen_string_literal: true

module TensorFlow
  module Data
    # Closes every pass, also one that is dropped halfway.
    #
    # An Enumerator that is read with `next` stops in a Fiber, and no `ensure` runs if it is never
    # resumed. Only the garbage collector can tell that it was dropped. But the collector cannot see
    # a pass's buffers or threads, so it is started from here when passes pile up.
    module OpenPasses
      # Each pass, and whether it is known to be dropped.
      @passes = {}.compare_by_identity
      # With this many open, the next one first looks for dropped ones.
      @limit = 4

      class << self
        def open
          close_dropped_passes if at_limit?
          pass = Pass.new
          # Only this frame refers to it, so it is collected with the Fiber.
          owner = Object.new
          ObjectSpace.define_finalizer(owner, finalizer(pass))
          begin
            @passes[pass] = false
            yield pass
          ensure
            close(pass)
            ObjectSpace.undefine_finalizer(owner)
          end
        end

        private

        def at_limit? = @passes.size >= @limit

        # Other threads add passes meanwhile, which a Hash refuses while it is walked.
        def snapshot = @passes.dup

        def close(pass)
          pass.close
          @passes.delete(pass)
        end

        def close_all = snapshot.each_key { |pass| close(pass) }

        # A finalizer runs on whichever thread is at hand, which must not be kept waiting.
        def finalizer(pass)
          lambda do |_id|
            @passes[pass] = true
            # At exit no thread can start, and `close_all` runs instead.
            Thread.new { close(pass) } if Thread.main.alive?
          end
        end

        def close_dropped_passes
          collect_and_close(full_mark: false)
          return unless at_limit?

          collect_and_close(full_mark: true)
          # The rest are in use. Doubling keeps collections rare where many are needed at once.
          @limit = [@limit, 2 * @passes.size].max
        end

        def collect_and_close(full_mark:)
          GC.start(full_mark:)
          snapshot.each { |pass, dropped| close(pass) if dropped }
        end
      end

      # This object lives until exit. Unlike `at_exit`, its finalizer runs after all code that might
      # still read a pass.
      @lifetime = Object.new
      ObjectSpace.define_finalizer(@lifetime, ->(_id) { close_all })
    end
    private_constant :OpenPasses
  end
end
