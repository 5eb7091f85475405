# frozen_string_literal: true

require "etc"

module TensorFlow
  module Data
    # Runs `interleave`, in the order of TensorFlow's own op. Each open dataset has a slot, and the
    # slots take turns. One whose dataset has ended gets a new one at its next turn.
    class Interleaving
      # Each open dataset holds a Fiber, and often a file.
      MAX_CYCLE_LENGTH = 1024
      # TensorFlow's op refuses a longer block.
      MAX_BLOCK_OF_OP = 2**20

      # `opener` is a lambda that gives the dataset for an element.
      def initialize(opener, cycle_length, block_length)
        @opener = opener
        cycle_length = Etc.nprocessors if cycle_length.nil? || cycle_length == AUTOTUNE
        @cycle_length = Arguments.integer(cycle_length, "cycle_length", min: 1)
        @block_length = Arguments.integer(block_length || 1, "block_length", min: 1)
      end

      def over(source) = in_tensorflow(source) || in_ruby(source)

      private

      def in_tensorflow(source)
        return unless source.is_a?(FileList)
        return if @cycle_length > MAX_CYCLE_LENGTH || @block_length > MAX_BLOCK_OF_OP

        source.interleave(@cycle_length, @block_length) { |path| engine_for(path) }
      end

      def in_ruby(source)
        Stream.new do |out|
          @cycle_length == 1 ? one_by_one(source, out) : in_turns(source, out)
        end
      end

      def engine_for(element)
        dataset = Dispatch::Scope.eagerly { @opener.call(element) }
        Arguments.engine(dataset, "interleave's block must give")
      end

      def one_by_one(source, out)
        source.each { |input| engine_for(input).each { |element| out << element } }
      end

      # The slot whose turn it is comes first, and a free one is nil.
      def in_turns(source, out)
        slots = []
        source.each do |input|
          open_slot(slots, input)
          take_turn(slots, out)
          take_turn(slots, out) while slots.size == @cycle_length && slots.first
        end
        slots.first ? take_turn(slots, out) : slots.shift until slots.empty?
      ensure
        slots&.each { |cursor| cursor&.close }
      end

      def open_slot(slots, input)
        slots.shift if slots.size == @cycle_length
        if slots.size == MAX_CYCLE_LENGTH
          raise InvalidArgumentError,
                "interleave keeps at most #{MAX_CYCLE_LENGTH} datasets open; lower cycle_length"
        end

        slots.unshift(Concurrency::Cursor.new(engine_for(input)))
      end

      def take_turn(slots, out)
        @block_length.times do
          element = slots.first.next
          break slots[0] = nil unless element

          out << element
        end
        slots.push(slots.shift)
      end
    end
    private_constant :Interleaving
  end
end
