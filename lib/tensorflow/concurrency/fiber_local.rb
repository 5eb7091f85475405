# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Values that hold on one fiber, while a block runs.
    module FiberLocal
      # Within the block, `Thread.current[key]` is the value.
      def self.with(key, value)
        outer = Thread.current[key]
        begin
          Thread.current[key] = value
          yield
        ensure
          Thread.current[key] = outer
        end
      end
    end
  end
end
