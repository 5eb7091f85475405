# frozen_string_literal: true

require_relative "builder"

module TensorFlow
  module Tracing
    # The body of a traced function, branch or loop. Outside tensors become hidden arguments, and stateful ops are
    # chained in program order; otherwise TensorFlow would reorder or prune them.
    class FunctionBuilder < Builder
      # Larger constants are passed in, which spares copying them into the function's definition.
      INLINE_BYTES = 4096
      private_constant :INLINE_BYTES

      @count = 0

      def self.next_name = "ruby_function_#{@count += 1}"

      # What the backward pass of another function has to compute again, oldest first.
      attr_accessor :replays
      attr_reader :created_variables

      def initialize(parent)
        super()
        @parent = parent
        @first_serial = Native.next_serial
        @arguments = {}.compare_by_identity
        @replays = []
        @created_variables = []
      end

      def deferred? = false
      def stateful? = !@last_effect.nil?
      def endless? = @nodes.each_value.any? { |operation| operation.hints.endless || Dispatch::Scope.remote?(operation.device) }
      def captured = @arguments.keys

      def within(&) = Dispatch::Scope.with(builder: self, tapes: [], device: nil, &)

      def created_variable(variable, handle)
        @created_variables << variable
        @parent&.created_variable(variable, handle)
      end

      def add(call, hints, device)
        call = call.with_inputs(call.inputs.map { |input| resolve(input) }) unless @replays.empty?
        return super(call, hints, device) unless call.stateful?

        @last_effect = super(call, Operation.hints(**hints.to_h, after: [*hints.after, *@last_effect].uniq), device)
      end

      def resolve(tensor) = @replays.reduce(tensor) { |current, replay| replay.resolve(current) }

      # The results of stateful ops, which a backward pass cannot compute again.
      def observations
        operations.select { _1.call.stateful? }.flat_map(&:outputs).reject { %i[resource variant].include?(_1.dtype) }
      end

      # A native function of the placeholders and then the captured tensors.
      def to_function(placeholders, captured, outputs, jit_compile: false)
        outputs = outputs.map { |output| local(output).endpoint }
        inputs = (placeholders + captured.map { |tensor| argument(tensor) }).map(&:endpoint)
        @native.to_function(FunctionBuilder.next_name, inputs, outputs, [*@last_effect&.name], jit_compile)
      end

      def argument(tensor) = @arguments[tensor] ||= describe_resource(placeholder(tensor.dtype, tensor.shape), tensor)

      def sees?(tensor) = own?(tensor) || @replays.any? { _1.covers?(tensor) } || @parent&.sees?(tensor)

      def out_of_scope_advice
        "escaped from the Tf.function, cond or while_loop block that made it, and has no value here. " \
          "Return it from the block, or keep the value in a Variable"
      end

      private

      def capture(tensor)
        return inline?(tensor) ? constant(tensor) : argument(tensor) unless tensor.is_a?(SymbolicTensor)

        @parent&.sees?(tensor) ? argument(tensor) : raise(tensor.out_of_scope_error)
      end

      # A float from before the trace may be watched by a tape outside, so it has to be an input of the call.
      def inline?(tensor)
        return false if %i[resource variant].include?(tensor.dtype) || tensor.byte_size > INLINE_BYTES

        Native.serial(tensor) >= @first_serial || !Dispatch::Support::DIFFERENTIABLE.key?(tensor.dtype)
      end
    end
  end
end
