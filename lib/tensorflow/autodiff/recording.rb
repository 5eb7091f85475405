# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # What a GradientTape holds: each operation that depends on something watched. The scope tells
    # it of ops and of each use of a variable, and the native dispatcher writes to its `ledger`.
    class Recording
      include Dispatch::Support

      attr_reader :operations

      def initialize(watch_accessed_variables)
        @watch_accessed_variables = watch_accessed_variables
        @operations = []
        @tracked = Native::Dependents.new
        @variables = {}.compare_by_identity
      end

      # In place, since a scope may hold the ledger.
      def clear = [@operations, @tracked, @variables].each(&:clear)

      # All that `record` uses, so that the native dispatcher can do the same.
      def ledger = [@tracked, @operations]

      def variables = @variables.values

      def watch(value)
        node = Backprop.node_for(value)
        @variables[node] = value if value.is_a?(Variable)
        @tracked.add(node)
      end

      def tracks?(node) = @tracked.include?(node)

      def use_variable(variable, handle)
        return unless @watch_accessed_variables && variable.trainable?
        return unless DIFFERENTIABLE.key?(variable.dtype)

        @variables[handle] = variable
        @tracked.add(handle)
      end

      def record(operation)
        @operations << operation if @tracked.follow(operation.inputs, operation.outputs)
      end
    end
  end
end
