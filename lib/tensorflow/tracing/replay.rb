# frozen_string_literal: true

module TensorFlow
  module Tracing
    # Dispatches recorded nodes again in the current scope, each at most once and only if it is needed.
    # Sessions, the backward pass of a function and constant folding are all this.
    class Replay
      # `bindings` pairs tensors with what stands in for them; the block says which builders' nodes to run again.
      def initialize(bindings = [], &covers)
        @bindings = bindings
        @covers = covers
        @results = {}.compare_by_identity
        bindings.each { |tensor, replacement| @results[tensor] = replacement }
      end

      # The same replay with nothing run yet.
      def restart = Replay.new(@bindings, &@covers)

      def covers?(tensor) = tensor.is_a?(SymbolicTensor) && @covers.call(tensor.builder)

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
        while (item = stack.pop)
          operation = item.is_a?(Operation) ? item : (item.node if pending?(item))
          next if operation.nil? || found.key?(operation) || @results.key?(operation)

          found[operation] = true
          stack.concat(operation.inputs, operation.hints.after || [])
        end
        found.keys
      end

      def repeat(operation)
        unfed(operation) if operation.type == :Placeholder
        call = operation.call.with_inputs(operation.inputs.map { |input| resolve(input) })
        hints = Operation.hints(**operation.hints.to_h, name: operation.name, after: nil)
        device = operation.device || Dispatch::Scope.current.device
        outputs = Dispatch::Scope.with(device:) { Dispatch::Scope.current.perform(call, hints).outputs }
        operation.outputs.zip(outputs) { |recorded, output| @results[recorded] ||= output }
        @results[operation] = true
      end

      def unfed(placeholder)
        tensor = placeholder.outputs.first
        raise InvalidArgumentError,
              "placeholder #{placeholder.name.inspect} (#{tensor.dtype}, shape #{tensor.shape.inspect}) needs a value"
      end
    end
  end
end
