# frozen_string_literal: true

require_relative "loop_history"

module TensorFlow
  module Tracing
    # The gradient of a loop: another loop, which goes through its history from the last round.
    #
    # It carries the gradient of the state from round to round, and adds up those of the captured
    # tensors. Both kinds are named by their index among the loop's inputs.
    class LoopGradient
      include Dispatch::Support

      # `inputs` stand in for the loop's own, and `wanted` says which of them need a gradient.
      def initialize(loop, inputs, wanted)
        @loop = loop
        @step = loop.step
        @inputs = inputs
        @wanted = inputs.each_index.select { |index| wanted[index] }
        @kept = LoopHistory.kept(@step)
        # What the body computes with, for each input.
        @sources = @step.placeholders + loop.captured
        @influences = Hash.new { |known, index| known[index] = influenced_by(index) }
      end

      # A gradient or nil for each input. `gradients` are those of the loop's `results`.
      def run(results, gradients, history)
        choose_inputs((0...@loop.size).select { |index| gradients[index] })
        return [] if @carried.empty?

        refuse_unknown_handles
        seeds = @carried.map { |index| gradients[index] || zeros_for(results[index]) }
        totals = @summed.map { |index| zeros_for(spec_source(index)) }
        found = (@carried + @summed).zip(go_back(history, seeds + totals)).to_h
        @inputs.each_index.map { |index| with_shape_of_input(found[index], index) }
      end

      private

      def zeros_for(tensor) = Autodiff::Backprop.zeros_for(tensor)

      # Only a variable's own handle knows its shape.
      def spec_source(index) = @inputs[index].dtype == :resource ? @sources[index] : @inputs[index]

      def shape_of_gradient(source)
        source.dtype == :resource ? Native.variable_spec(source).last : source.shape
      end

      # The loop's invariant may say less than the shape of its first value.
      def with_shape_of_input(gradient, index)
        gradient && Dispatch::Shapes.enforce(shape_of_gradient(spec_source(index)), gradient)
      end

      # Only what lies between a wanted input and a given gradient takes part. The rest may have no
      # rule, or turn a zero into NaN.
      def choose_inputs(given)
        state = [*0...@loop.size]
        downstream = closure(@wanted) { |index| @influences[index] }
        upstream = closure(given) { |later| state.select { @influences[_1].include?(later) } }
        @carried = state & downstream & upstream
        @summed = (@wanted - state).select { |index| @influences[index].intersect?(@carried) }
      end

      def refuse_unknown_handles
        handles = @sources.values_at(*@carried, *@summed).select { _1.dtype == :resource }
        return if handles.all? { |handle| Native.variable_spec(handle) }

        raise UnimplementedError,
              "no gradient is defined for a handle that is a loop variable or an op's result; " \
              "use the variable itself in the loop's body"
      end

      # The indices, and all that the block leads to from them.
      def closure(indices)
        found = indices.dup
        found.each { |index| found.concat(yield(index) - found) }
      end

      # The parts of the state that one round computes from this input.
      def influenced_by(index)
        dependents = Native::Dependents.new
        dependents.add(@sources[index])
        @step.builder.operations.each do |own|
          dependents.follow(own.inputs, own.outputs) unless own.type == :StopGradient
        end
        @step.outputs.each_index.select { |output| dependents.include?(@step.outputs[output]) }
      end

      def go_back(history, gradients)
        rounds, *lists = history
        @shapes = @sources.values_at(*@carried, *@summed).map { shape_of_gradient(_1) }
        state = [rounds, lists, with_shapes(gradients)]
        options = {shape_invariants: [[], lists.map { [] }, @shapes],
                   maximum_iterations: @loop.limit}
        Tf.while_loop(->(left, *) { left > 0 }, method(:undo_round), state, **options).last
      end

      def with_shapes(gradients)
        gradients.zip(@shapes).map { |gradient, shape| Dispatch::Shapes.enforce(shape, gradient) }
      end

      def undo_round(left, lists, gradients)
        popped = lists.zip(@kept).map do |list, value|
          Functions::TensorList.pop(list, value.dtype, value.shape)
        end
        known = @kept.zip(popped.map(&:last)) + @loop.captured.zip(@inputs.drop(@loop.size))
        [left - 1, popped.map(&:first), with_shapes(through_round(known, gradients))]
      end

      def through_round(known, gradients)
        seeds = @step.outputs.values_at(*@carried).zip(gradients)
        found = @step.gradients(known, seeds, @sources.values_at(*@carried, *@summed))
        of_state = @carried.each_with_index.map do |index, place|
          found[place] || zeros_for(@sources[index])
        end
        totals = gradients.zip(found).drop(@carried.size).map do |total, part|
          part ? Autodiff::Backprop.sum([total, part]) : total
        end
        of_state + totals
      end
    end
  end
end
