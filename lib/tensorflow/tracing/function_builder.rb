# frozen_string_literal: true

require_relative "builder"

module TensorFlow
  module Tracing
    # The body of a traced function, branch or loop. Outside tensors become hidden arguments.
    # Stateful ops are chained in program order, or TensorFlow would reorder or prune them.
    class FunctionBuilder < Builder
      # Larger constants are passed in, which spares copying them into the function's definition.
      INLINE_BYTES = 4096
      OPAQUE_DTYPES = %i[resource variant].freeze
      # Stateful ops that do the same again, if the variables are as they were. Sparse ops are
      # left out, since the snapshot of a variable that they use would copy all of it.
      REPEATABLE_OPS = /\A(\w+VariableOp|VarHandleOp|VariableShape|Assert)\z/

      @count = 0

      def self.next_name(role) = "ruby_#{role}_#{@count += 1}"

      # nil unless `next_name` gave that name.
      def self.role_of(name) = name[/\Aruby_([a-z_]+)_\d+\z/, 1]&.to_sym

      # In a backward function: how to compute the forward functions' tensors again, oldest first.
      attr_accessor :replays
      attr_reader :created_variables
      # For each native function that was made of it: its name, and the tensors that it captured.
      attr_reader :functions

      # `parent` is the builder in force around this one, if any.
      def initialize(parent, for_xla: false)
        super()
        @parent = parent
        @for_xla = for_xla
        @first_serial = Native.next_serial
        @arguments = {}.compare_by_identity
        @replays = []
        @created_variables = []
        @functions = []
      end

      def for_session? = false
      def for_xla? = @for_xla || @parent&.for_xla?
      def stateful? = !@last_stateful.nil?

      # Whether a call may loop or wait forever.
      def endless?
        operations.any? do |operation|
          operation.hints.endless || Dispatch::Scope.remote?(operation.device)
        end
      end

      # Whether it depends on and changes no state but variables.
      def repeatable?
        stateful_operations.all? { |own| own.hints.repeatable || REPEATABLE_OPS.match?(own.type) }
      end

      def stateful_operations = operations.select { |operation| operation.call.stateful? }

      # The outside tensors that became arguments.
      def captured = @arguments.keys

      # Runs the block with its ops added to this body.
      def within(&) = Dispatch::Scope.with(builder: self, tapes: [], device: nil, &)

      def created_variable(variable, handle)
        @created_variables << variable
        @parent&.created_variable(variable, handle)
      end

      def add(call, hints, device)
        call = call.with_inputs(call.inputs.map { |input| resolve(input) }) unless @replays.empty?
        return super(call, hints, device) unless call.stateful?

        @last_stateful = super(call, hints.also_after(@last_stateful), device)
      end

      # The tensor itself, or its copy in this body if it is one of a forward function's.
      def resolve(tensor) = @replays.reduce(tensor) { |current, replay| replay.resolve(current) }

      # The results of stateful ops, such as random draws, which a backward pass cannot compute
      # again. They include the lists that a loop or a function has made.
      def stateful_results
        stateful_operations.flat_map do |operation|
          left_out = operation.hints.rule ? [:resource] : OPAQUE_DTYPES
          operation.outputs.reject { |result| left_out.include?(result.dtype) }
        end
      end

      # A native function of the placeholders and then the captured tensors.
      def to_function(placeholders, captured, outputs, jit_compile: false, role: :function)
        outputs = outputs.map { |output| local(output).endpoint }
        inputs = (placeholders + captured.map { |tensor| argument(tensor) }).map(&:endpoint)
        must_run = [@last_stateful&.name].compact
        name = FunctionBuilder.next_name(role)
        @functions << [name, captured]
        @native.to_function(name, inputs, outputs, must_run, jit_compile)
      end

      # The placeholder that stands for an outside tensor.
      def argument(tensor)
        @arguments[tensor] ||= describe_resource(placeholder(tensor.dtype, tensor.shape), tensor)
      end

      # Whether the symbolic tensor may be used in this body.
      def sees?(tensor)
        own?(tensor) || @replays.any? { |replay| replay.covers?(tensor) } || @parent&.sees?(tensor)
      end

      def out_of_scope_advice
        "escaped from the Tf.function, cond or while_loop block that made it, and has no value " \
          "here. Return it from the block, or keep the value in a Variable"
      end

      private

      def capture(tensor)
        if tensor.is_a?(SymbolicTensor)
          raise tensor.out_of_scope_error unless @parent&.sees?(tensor)

          argument(tensor)
        else
          inline?(tensor) ? constant(tensor) : argument(tensor)
        end
      end

      # A tape outside may be watching a float from before the trace, so that must be an input.
      def inline?(tensor)
        return false if OPAQUE_DTYPES.include?(tensor.dtype) || tensor.byte_size > INLINE_BYTES

        made_in_trace = Native.serial(tensor) >= @first_serial
        made_in_trace || !Dispatch::Support::DIFFERENTIABLE.key?(tensor.dtype)
      end

      # Tells TensorFlow the dtype and shape behind a variable's handle, so that it infers shapes.
      def describe_resource(placeholder, handle)
        spec = Native.variable_spec(handle)
        @native.describe_resource(placeholder.endpoint, *spec) if spec
        placeholder
      end
    end
  end
end
