# frozen_string_literal: true

module TensorFlow
  module Data
    # Lets one pass fill a store of its own, and hands it to the MemoryCache if it comes out whole.
    class MemoryCacheWriter
      # `reader` is a dataset that reads the store, and has an empty source behind it.
      def initialize(cache, store, reader, attrs)
        @cache = cache
        @store = store
        @reader = reader
        @attrs = attrs
        @whole = false
      end

      # Reading an unfinished store would spoil it, so the check waits until the pass stops.
      def after_read = nil

      # The reader has an element only if the store is whole.
      def before_close
        pass = Pass.new
        pass.start(@reader, @attrs)
        @whole = !pass.advance.nil?
      ensure
        pass&.close
      end

      def close(failed:)
        @cache.keep(@store) if @whole && !failed
      end
    end
    private_constant :MemoryCacheWriter
  end
end
