# frozen_string_literal: true

# The resource-variable ops, which Variable is built on.
module TensorFlow
  class << self
    # A `:resource` tensor that stands for a variable with no value yet. Most code wants a Variable,
    # which is built on this.
    #
    # Handles with the same `shared_name:` and `container:` stand for the same variable. Without a
    # name, each call makes a new one, which is freed with its last reference.
    #
    # @example
    #   handle = Tf.var_handle_op(:float, [2])
    #   Tf.assign_variable_op(handle, [1, 2])
    #   Tf.assign_add_variable_op(handle, [10, 10])
    #   Tf.read_variable_op(handle, :float) # => [11.0, 12.0]
    def var_handle_op(dtype, shape, container: "", shared_name: "")
      shared_name = Dispatch::Guards::ANONYMOUS if shared_name.to_s.empty?
      create = bind_op(:VarHandleOp, dtype:, shape:, container:, shared_name:)
      handle = Dispatch::Scope.eagerly { Dispatch::Scope.current.dispatch(create) }
      shared = shared_name != Dispatch::Guards::ANONYMOUS
      Native.describe_variable(handle, create, shared)
      handle
    end

    # The value of the variable behind a handle from `var_handle_op`. `dtype` must be the
    # variable's. Eagerly, it raises FailedPreconditionError if nothing has been assigned.
    def read_variable_op(resource, dtype)
      # The kernel would give an empty tensor.
      unassigned = Dispatch::Scope.current.builder.nil? && !var_is_initialized_op(resource).value
      raise FailedPreconditionError, "the variable has not been assigned a value" if unassigned

      op(:ReadVariableOp, resource, dtype:)
    end

    # Sets the variable behind a handle to a value of its dtype and shape. Returns nil, or in a
    # Graph the Operation that does it.
    def assign_variable_op(resource, value) = update_variable(:AssignVariableOp, resource, value)

    # As `assign_variable_op`, but adds the value to the variable.
    def assign_add_variable_op(resource, value)
      update_variable(:AssignAddVariableOp, resource, value)
    end

    # As `assign_variable_op`, but subtracts the value from the variable.
    def assign_sub_variable_op(resource, value)
      update_variable(:AssignSubVariableOp, resource, value)
    end

    # A bool scalar that says whether the variable behind a handle has been assigned a value.
    #
    # @example
    #   Tf.var_is_initialized_op(Tf.var_handle_op(:float, [])) # => false
    def var_is_initialized_op(resource) = op(:VarIsInitializedOp, resource)

    private

    def update_variable(type, resource, value)
      resource = resource.handle if resource.is_a?(Variable)
      dtype, shape = Native.variable_spec(resource) if resource.is_a?(Tensor)
      op(type, resource, Dispatch::Shapes.enforce(shape, value), dtype:)
    end
  end
end
