# frozen_string_literal: true

module TensorFlow
  module Concurrency
    # Holds one value for each process. A forked child inherits its parent's memory, but not the
    # threads that the parent's TensorFlow objects need, so it must start afresh.
    #
    # The parent's value stays reachable in the child, so that nothing there tries to free it.
    class ProcessLocal
      # Differs between a process and each of its descendants. A process id may not: the system can
      # give a dead parent's id to its grandchild.
      def self.generation = Native.process_generation

      # The block makes the first value in each process. Without one, that value is nil.
      def initialize(&first_value)
        @first_value = first_value
        @values = {}
      end

      def value
        generation = ProcessLocal.generation
        @values.fetch(generation) do
          made = @first_value&.call
          # Another thread may have been quicker while the block ran.
          @values.fetch(generation) { @values[generation] = made }
        end
      end

      def value=(value)
        @values[ProcessLocal.generation] = value
      end
    end
  end
end
