# frozen_string_literal: true

module TensorFlow
  module Data
    # The elements that `cache` keeps in memory, which all passes in one process share.
    #
    # Each pass fills a draft of its own, since TensorFlow may take a part for the whole: a `prefetch` that is being
    # stopped says that its source has ended.
    class MemoryCache
      include Dispatch::Support

      # TensorFlow's store. The deleter frees its elements when it is collected.
      Store = Struct.new(:handle, :deleter)

      # The store that one pass fills.
      class Draft
        def initialize(cache, store, reader, attrs)
          @cache = cache
          @store = store
          @reader = reader
          @attrs = attrs
          @whole = false
        end

        # Asking would spoil an unfinished store, so it waits until the pass stops.
        def note_progress = nil

        # The reader's source is empty, so it has an element only if the store is whole.
        def note_stop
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

      def initialize = @kept = {}

      # The first whole draft wins.
      def keep(store) = @kept[Process.pid] ||= store

      # The block builds the source, for the pass that will read it. None will once the elements are kept.
      def build(pass, attrs)
        kept = @kept[Process.pid]
        return cached(yield(nil), kept, attrs) if kept

        source = yield(pass)
        store = Store.new(*op(:AnonymousMemoryCache))
        reader = cached(op(:TakeDataset, source, 0, attrs), store, attrs)
        pass&.fills(Draft.new(self, store, reader, attrs))
        cached(source, store, attrs)
      end

      private

      def cached(source, store, attrs) = op(:CacheDatasetV2, source, "", store.handle, attrs)
    end
    private_constant :MemoryCache
  end
end
