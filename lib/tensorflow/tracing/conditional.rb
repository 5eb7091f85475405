# frozen_string_literal: true

require_relative "trace"

module TensorFlow
  module Tracing
    # `Tf.cond` in a trace or a graph: one If node over two traced branches.
    class Conditional
      include Dispatch::Support

      # Each branch is a Trace, and the tensors that it gives.
      def initialize(traces, results = Conditional.results(traces))
        @traces = traces
        @results = results
        @observations = traces.map { |trace| trace.builder.observations }
      end

      def self.results(traces)
        first, second = traces.map(&:structure)
        pairs = Dispatch::Structure.flatten_like(first, second)&.then { |leaves| Dispatch::Structure.flatten(first).zip(leaves) }
        unless pairs&.all? { |a, b| a.is_a?(Tensor) ? b.is_a?(Tensor) && a.dtype == b.dtype : a == b }
          raise InvalidArgumentError, "the branches of cond must give the same structure and dtypes, " \
                                      "got #{first.inspect} and #{second.inspect}"
        end
        %i[first last].map { |side| pairs.map(&side).grep(Tensor) }
      end

      # Returns the node, whose first outputs are the results.
      def add(predicate)
        @outputs = @traces.each_index.map { |side| outputs_of(side) }
        @captured = @traces.flat_map { |trace| trace.builder.captured }.uniq(&:__id__)
        then_branch, else_branch = @traces.zip(@outputs).map do |trace, own|
          trace.builder.to_function([], @captured, own)
        end
        @traces.each(&:announce_variables)
        call = bind_op(@traces.any? { _1.builder.stateful? } ? :If : :StatelessIf, predicate, @captured,
                       then_branch:, else_branch:, Tout: @outputs.first.map(&:dtype))
        Dispatch::Scope.current.perform(call, hints)
      end

      private

      def hints
        shapes = @outputs.transpose.map { |one, other| Dispatch::Shapes.common(one.shape, other.shape) }
        Operation.hints(rule: method(:differentiate), shapes:, endless: @traces.any? { _1.builder.endless? })
      end

      # Both branches give both sets of observations, with zeros for the other's.
      def outputs_of(side)
        builder = @traces[side].builder
        builder.within do
          padded = @observations.each_with_index.flat_map do |tensors, owner|
            owner == side ? tensors : tensors.map { Tf.zeros((_1.shape || []).map(&:to_i), dtype: _1.dtype) }
          end
          (@results[side] + padded).each { |tensor| builder.local(tensor) }
        end
      end

      def differentiate(operation, gradients, wanted)
        predicate, *values = operation.inputs
        indices = values.each_index.select { |index| wanted[index + 1] }
        sources = @captured.values_at(*indices)
        backward = @traces.each_index.map { |side| trace_backward(side, operation, gradients, sources) }
        connected = indices.select.with_index { |_, at| backward.any? { |trace| trace.structure[at] } }
        results = backward.map do |trace|
          found = indices.zip(trace.structure).to_h
          trace.builder.within { connected.map { |index| found[index] || Autodiff::Backprop.zeros_for(values[index]) } }
        end
        found = connected.zip(connected.empty? ? [] : Conditional.new(backward, results).add(predicate).outputs).to_h
        [nil, *values.each_index.map(&found)]
      end

      def trace_backward(side, operation, gradients, sources)
        observed = @outputs[side].zip(operation.outputs).select do |tensor, _|
          @observations[side].any? { _1.equal?(tensor) }
        end
        known = @captured.zip(operation.inputs.drop(1)) + observed
        Trace.new { @traces[side].gradients(known, @outputs[side].zip(gradients), sources) }
      end
    end
  end
end
