# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Variable ops, which abort on another dtype and accept another shape.
    module Guards
      helpers do
        private

        # Raises unless the variable has this dtype, and returns its shape. Reading it is the only
        # sure check, but copies a variable that has had a sparse update, so it comes last.
        def check_variable(handle, dtype)
          # Another handle with the same shared_name may have given it another dtype.
          own_dtype, shape = Native.variable_spec(handle) unless Native.shared_variable?(handle)
          return shape if own_dtype == dtype && shape

          read = Scope.current.perform(bind_op(:ReadVariableOp, handle, dtype:))
          run_after(read) if Scope.current.builder
          read.outputs.first.shape
        end
      end

      # The extension skips this where a value on the host has the same dtype and shape already.
      guard(/Assign(Add|Sub)?VariableOp/) do |handle, value|
        dtype, shape = Native.variable_spec(handle)
        if dtype && dtype != value.dtype
          invalid!("the variable is #{dtype}, and the value #{value.dtype}")
        end
        next if Shapes.compatible?(shape, value.shape)

        invalid!("the variable has shape #{shape}, and the value #{value.shape}")
      end

      guard(/Resource(SparseApply|Apply|Scatter|Gather|StridedSlice|CountUpTo)\w*/) do |*inputs|
        handles = inputs.select { |input| input.dtype == :resource }
        handles.each { |handle| check_variable(handle, attr_of(:T) || attr_of(:dtype)) }
      end

      guard(/ResourceGather/) do |handle, indices|
        shape = check_variable(handle, attr_of(:dtype))
        batch_dims = attr_of(:batch_dims)
        next if batch_dims.zero?

        in_range = shape && batch_dims.between?(0, [shape.size - 1, rank_of(indices)].min)
        next if in_range && shape.first(batch_dims) == indices.shape.first(batch_dims)

        invalid!("batch_dims #{batch_dims} does not suit shapes #{shape} and #{indices.shape}")
      end
    end
  end
end
