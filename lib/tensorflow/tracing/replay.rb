# frozen_string_literal: true

module TensorFlow
  module Tracing
    # Dispatches recorded nodes again in the current scope, each at most once and only if needed.
    # That is how a session runs, how a function's gradient gets the forward values, and how a
    # constant is computed during a trace.
    class Replay
      # `bindings` pairs recorded tensors with what stands in for them. The block gets a builder,
      # and says whether its nodes are to run again.
      def initialize(bindings = [], &covers)
        @bindings = bindings
        @covers = covers
        @results = {}.compare_by_identity
        bindings.each { |tensor, replacement| @results[tensor] = replacement }
      end

      # The same replay with nothing run yet.
      def restart = Replay.new(@bindings, &@covers)

      def covers?(tensor) = tensor.is_a?(SymbolicTensor) && @covers.call(tensor.builder)

      # What stands for a recorded tensor in the current scope. Any other tensor stands for itself.
      def resolve(tensor)
        run([tensor]) if pending?(tensor)
        @results.fetch(tensor) { covers?(tensor) ? tensor.origin : tensor }
      end

      # Runs what these tensors and operations need, in the order in which it was recorded.
      def run(targets) = needed(targets).sort_by(&:order).each { |operation| repeat(operation) }

      private

      def pending?(tensor) = covers?(tensor) && !@results.key?(tensor) && tensor.origin.nil?

      def needed(targets)
        found = {}.compare_by_identity
        stack = targets.dup
        until stack.empty?
          operation = operation_behind(stack.pop)
          next if operation.nil? || found.key?(operation) || @results.key?(operation)

          found[operation] = true
          stack.concat(operation.inputs, operation.hints.after || [])
        end
        found.keys
      end

      def operation_behind(item)
        return item if item.is_a?(Operation)

        item.node if pending?(item)
      end

      def repeat(operation)
        refuse_unfed(operation) if operation.type == :Placeholder
        call = operation.call.with_inputs(operation.inputs.map { |input| resolve(input) })
        hints = operation.hints.with(name: operation.name, after: nil)
        device = operation.device || Dispatch::Scope.current.device
        repeated = Dispatch::Scope.with(device:) { Dispatch::Scope.current.perform(call, hints) }

        # An output that was fed keeps the value that it was fed.
        operation.outputs.zip(repeated.outputs) { |recorded, output| @results[recorded] ||= output }
        @results[operation] = true
      end

      def refuse_unfed(placeholder)
        tensor = placeholder.outputs.first
        raise InvalidArgumentError,
              "placeholder #{placeholder.name.inspect} " \
              "(#{tensor.dtype}, shape #{tensor.shape.inspect}) needs a value"
      end
    end
  end
end
