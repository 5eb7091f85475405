# frozen_string_literal: true

require_relative "trace"

module TensorFlow
  module Tracing
    # `Tf.cond` in a trace or a graph: one If node over two traced branches. A `side` is 0 for the
    # true branch and 1 for the false one.
    class Conditional
      include Dispatch::Support

      class << self
        # The tensors that each branch gives, both in the order of the first.
        def results(traces)
          first, second = traces.map(&:structure)
          counterparts = Dispatch::Structure.flatten_like(first, second)
          leaves = Dispatch::Structure.flatten(first)
          unless counterparts && leaves.zip(counterparts).all? { |pair| alike?(*pair) }
            raise InvalidArgumentError,
                  "the branches of cond must give the same structure and dtypes, " \
                  "got #{first.inspect} and #{second.inspect}"
          end
          [leaves.grep(Tensor), counterparts.grep(Tensor)]
        end

        private

        def alike?(one, other)
          one.is_a?(Tensor) ? other.is_a?(Tensor) && one.dtype == other.dtype : one == other
        end
      end

      def initialize(traces, results = Conditional.results(traces))
        @traces = traces
        @results = results
        @builders = traces.map(&:builder)
        @stateful_results = @builders.map(&:stateful_results)
      end

      # Returns the node, whose first outputs are the results.
      def add(predicate)
        @outputs = @traces.each_index.map { |side| outputs_of(side) }
        @captured = @builders.flat_map(&:captured).uniq(&:__id__)
        then_branch, else_branch = @builders.zip(@outputs).map do |builder, outputs|
          builder.to_function([], @captured, outputs)
        end
        @traces.each(&:announce_variables)

        type = @builders.any?(&:stateful?) ? :If : :StatelessIf
        dtypes = @outputs.first.map(&:dtype)
        call = bind_op(type, predicate, @captured, then_branch:, else_branch:, Tout: dtypes)
        Dispatch::Scope.current.perform(call, hints)
      end

      private

      def hints
        shapes = @outputs.transpose.map { |pair| Dispatch::Shapes.common(*pair.map(&:shape)) }
        Operation.hints(rule: method(:differentiate), shapes:, endless: @builders.any?(&:endless?),
                        repeatable: @builders.all?(&:repeatable?))
      end

      # The gradient needs the results of each branch's stateful ops. Both branches must give the
      # same outputs, so each gives zeros in place of the other's.
      def outputs_of(side)
        builder = @builders[side]
        builder.within do
          extra = @stateful_results.each_with_index.flat_map do |tensors, owner|
            owner == side ? tensors : tensors.map { |tensor| zeros_in_place_of(tensor) }
          end
          (@results[side] + extra).each { |tensor| builder.local(tensor) }
        end
      end

      # An unknown dimension becomes 0.
      def zeros_in_place_of(tensor)
        return Functions::TensorList.empty(:float) if tensor.dtype == :variant

        Tf.zeros((tensor.shape || []).map(&:to_i), dtype: tensor.dtype)
      end

      # The gradient is another If on the same predicate, over the gradients of the branches.
      def differentiate(operation, gradients, wanted)
        predicate, *values = operation.inputs
        indices = values.each_index.select { |index| wanted[index + 1] }
        sources = @captured.values_at(*indices)
        backward = @traces.each_index.map do |side|
          trace_backward(side, operation, gradients, sources)
        end

        found = choose_gradients(predicate, backward, indices, values)
        [nil, *values.each_index.map { |index| found[index] }]
      end

      # A Hash from an input's index to its gradient, for the inputs that either branch reaches.
      def choose_gradients(predicate, backward, indices, values)
        by_side = backward.map { |trace| indices.zip(trace.structure).to_h }
        reached = indices.select { |index| by_side.any? { |found| found[index] } }
        return {} if reached.empty?

        results = backward.zip(by_side).map do |trace, found|
          trace.builder.within do
            reached.map { |index| found[index] || Autodiff::Backprop.zeros_for(values[index]) }
          end
        end
        reached.zip(Conditional.new(backward, results).add(predicate).outputs).to_h
      end

      def trace_backward(side, operation, gradients, sources)
        kept = @outputs[side].zip(operation.outputs).select do |inner, _outer|
          @stateful_results[side].any? { |result| result.equal?(inner) }
        end
        known = @captured.zip(operation.inputs.drop(1)) + kept
        Trace.new { @traces[side].gradients(known, @outputs[side].zip(gradients), sources) }
      end
    end
  end
end
