# frozen_string_literal: true

module TensorFlow
  module Data
    # The elements that `cache` keeps in memory, which all passes in one process share.
    #
    # Each pass fills a store of its own, since TensorFlow may take a part for the whole: a
    # `prefetch` that is being stopped says that its source has ended.
    class MemoryCache
      include Dispatch::Support

      # TensorFlow's store. The deleter frees its elements when it is collected.
      Store = Struct.new(:handle, :deleter)

      def initialize = @kept = Concurrency::ProcessLocal.new

      # The first whole store wins.
      def keep(store) = @kept.value ||= store

      # The block builds the source. It gets the pass that will read it, which is nil once the
      # elements are kept.
      def build(pass, attrs)
        kept = @kept.value
        return cached(yield(nil), kept, attrs) if kept

        source = yield(pass)
        store = Store.new(*op(:AnonymousMemoryCache))
        reader = cached(op(:TakeDataset, source, 0, attrs), store, attrs)
        pass&.add_cache_writer(MemoryCacheWriter.new(self, store, reader, attrs))
        cached(source, store, attrs)
      end

      private

      def cached(source, store, attrs) = op(:CacheDatasetV2, source, "", store.handle, attrs)
    end
    private_constant :MemoryCache
  end
end
