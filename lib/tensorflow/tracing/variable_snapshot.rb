# frozen_string_literal: true

module TensorFlow
  module Tracing
    # The values of the variables among some tensors, at one point of a trace. A loop that runs
    # again on copies of those does just what it did, and leaves the variables themselves alone.
    class VariableSnapshot
      include Dispatch::Support

      # Whether each resource among them is a variable with no other handle, or a table that never
      # changes.
      def self.possible?(tensors)
        tensors.select { |tensor| tensor.dtype == :resource }.all? do |own|
          table = Dispatch::TableHandle.of(own)
          table ? !table.mutable? : Native.variable_spec(own) && !Native.shared_variable?(own)
        end
      end

      def initialize(tensors)
        @specs = tensors.map { |tensor| Native.variable_spec(tensor) }
        @values = tensors.zip(@specs).map do |handle, (dtype, _)|
          op(:ReadVariableOp, handle, dtype:) if dtype
        end
      end

      # The tensors, with a new variable in place of each handle.
      def restore(tensors)
        tensors.zip(@values, @specs).map do |tensor, value, spec|
          value ? variable_holding(value, *spec) : tensor
        end
      end

      private

      def variable_holding(value, dtype, shape)
        scope = Dispatch::Scope.current
        create = bind_op(:VarHandleOp, dtype:, shape:, shared_name: Dispatch::Guards::ANONYMOUS)
        empty = scope.dispatch(create)
        assignment = scope.perform(bind_op(:AssignVariableOp, empty, value))
        # A second derivative reaches the first variable through this op.
        rule = ->(_operation, gradients, _wanted) { [nil, gradients.first] }
        hints = Operation.hints(after: [assignment], rule:)
        handle = scope.perform(bind_op(:IdentityN, [empty, value]), hints).outputs.first
        Native.describe_variable(handle, create, false)
        handle
      end
    end
  end
end
