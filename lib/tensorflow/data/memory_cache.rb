# frozen_string_literal: true

module TensorFlow
  module Data
    # The elements that `cache` keeps in memory, which all passes in one process share.
    class MemoryCache
      include Support

      def initialize = @resources = {}

      def handle
        # The second result frees the elements when it is collected.
        handle, _deleter = @resources[Process.pid] ||= op(:AnonymousMemoryCache)
        handle
      end

      # TensorFlow itself drops what an unfinished pass has read.
      def note_progress = nil

      def close(failed:)
        @resources.clear if failed
      end
    end
    private_constant :MemoryCache
  end
end
