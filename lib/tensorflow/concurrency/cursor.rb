# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Reads a dataset one element at a time. Unlike an Enumerator it can be closed, which runs the
    # source's `ensure`s.
    class Cursor
      def initialize(source)
        @fiber = Fiber.new(blocking: true) do
          source.each do |element|
            Fiber.yield(element)
            break if @closed
          end
          nil
        end
        @started = @closed = false
      end

      # nil at the end.
      def next
        @started = true
        @fiber.resume
      end

      def close
        @closed = true
        @fiber.resume if @started && @fiber.alive?
      end
    end
  end
end
