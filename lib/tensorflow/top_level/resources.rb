# frozen_string_literal: true

# The resource-variable ops, which Variable is built on.
module TensorFlow
  class << self
    # A resource tensor. Without a name, each call is a new variable, freed with its last reference.
    def var_handle_op(dtype, shape, container: "", shared_name: "")
      shared_name = Dispatch::Guards::ANONYMOUS if shared_name.to_s.empty?
      create = bind_op(:VarHandleOp, dtype:, shape:, container:, shared_name:)
      handle = Dispatch::Scope.eagerly { Dispatch::Scope.current.dispatch(create) }
      Native.describe_variable(handle, create)
      Dispatch::Guards::SHARED[handle] = true unless shared_name == Dispatch::Guards::ANONYMOUS
      handle
    end

    def read_variable_op(resource, dtype)
      # The kernel would give an empty tensor.
      unassigned = Dispatch::Scope.current.builder.nil? && !var_is_initialized_op(resource).value
      raise FailedPreconditionError, "the variable has not been assigned a value" if unassigned

      op(:ReadVariableOp, resource, dtype:)
    end

    def assign_variable_op(resource, value) = update_variable(:AssignVariableOp, resource, value)
    def assign_add_variable_op(resource, value) = update_variable(:AssignAddVariableOp, resource, value)
    def assign_sub_variable_op(resource, value) = update_variable(:AssignSubVariableOp, resource, value)
    def var_is_initialized_op(resource) = op(:VarIsInitializedOp, resource)

    private

    def update_variable(type, resource, value)
      resource = resource.handle if resource.is_a?(Variable)
      dtype, shape = Native.variable_spec(resource) if resource.is_a?(Tensor)
      # A traced value may turn out to have another shape only when it runs.
      value = ensure_shape(value, shape) if shape && value.is_a?(SymbolicTensor) && !Dispatch::Shapes.known?(value.shape)
      op(type, resource, value, dtype:)
    end
  end
end
