# frozen_string_literal: true

require_relative "../functions/tensor_list"
require_relative "replay"

module TensorFlow
  module Tracing
    # The steps of a loop that does what another does, and also keeps what its gradient needs.
    #
    # A history is an Array: the number of rounds, and then a list for each `kept` tensor, with its
    # value in each round. The state here is the other loop's state, and then its history.
    class LoopHistory
      # The ops whose gradient may look at the list that they were given.
      LIST_READERS = /\A(TensorList(GetItem|Gather|Resize|ScatterInto\w+)|(Stateless)?If|While)\z/

      # Each round's state, and what cannot be computed from it. A list is left out, since holding
      # on to one would make the next round copy it. The items that were read from it stand in.
      def self.kept(step)
        from_lists = step.builder.operations.select do |operation|
          !operation.call.stateful? && operation.inputs.any? { |input| input.dtype == :variant }
        end
        values = step.placeholders + from_lists.flat_map(&:outputs)
        values = values.reject { |value| FunctionBuilder::OPAQUE_DTYPES.include?(value.dtype) }
        lists = step.placeholders.select { |own| own.dtype == :variant && read?(own, step) }
        values + lists + step.builder.stateful_results
      end

      # Whether the gradient needs this list of the state after all, or one that is made from it.
      def self.read?(list, step)
        step.builder.operations.any? do |own|
          next false unless own.inputs.any? { |input| input.equal?(list) }
          next true if LIST_READERS.match?(own.type) || own[:resize_if_index_out_of_bounds]

          own.outputs.first&.dtype == :variant && read?(own.outputs.first, step)
        end
      end
      private_class_method :read?

      attr_reader :initial

      # `inputs` stand in for the loop's own.
      def initialize(loop, inputs)
        @loop = loop
        @kept = LoopHistory.kept(loop.step)
        @captured = loop.captured.zip(inputs.drop(loop.size))
        lists = @kept.map do |value|
          Functions::TensorList.empty(value.dtype, shape: value.shape, capacity: limit)
        end
        @initial = [*inputs.first(loop.size), Tf.constant(0), *lists]
      end

      def limit = @loop.limit

      # Adds the loop, and returns the other loop's last state, and its history.
      def run
        shapes = @loop.step.placeholders.map(&:shape) + @initial.drop(@loop.size).map { [] }
        state = Loop.new(self, shapes).add_node
        [state.first(@loop.size), state.drop(@loop.size)]
      end

      def proceed(state) = replay(@loop.test, state).resolve(@loop.test.outputs.first)

      def advance(state)
        round = replay(@loop.step, state)
        rounds, *lists = state.drop(@loop.size)
        outputs = @loop.step.outputs.zip(@loop.step.placeholders).map do |output, before|
          Dispatch::Shapes.enforce(before.shape, round.resolve(output))
        end
        lists = lists.zip(@kept).map do |list, value|
          Functions::TensorList.push(list, round.resolve(value))
        end
        [*outputs, rounds + 1, *lists]
      end

      private

      # Has the trace's effects again, in their order. Its pure results are computed on demand.
      def replay(trace, state)
        bindings = trace.placeholders.zip(state) + @captured
        replay = Replay.new(bindings) { |builder| builder.equal?(trace.builder) }
        replay.run(trace.builder.stateful_operations)
        replay
      end
    end
  end
end
