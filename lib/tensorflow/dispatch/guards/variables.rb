# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Variable ops, which abort on another dtype and accept another shape.
    module Guards
      # Handles with a shared_name: another handle may have given their variable another dtype.
      SHARED = ObjectSpace::WeakMap.new

      helpers do
        private

        # Returns the variable's shape. Reading it is the only sure check, but copies one that has had a sparse update.
        def variable_of(handle, dtype)
          own_dtype, shape = Native.variable_spec(handle) unless SHARED.key?(handle)
          return shape if own_dtype == dtype && shape

          read = Scope.current.perform(bind_op(:ReadVariableOp, handle, dtype:))
          hint(after: [*@hints.after, read]) if Scope.current.builder
          read.outputs.first.shape
        end
      end

      guard(/Assign(Add|Sub)?VariableOp/) do |handle, value|
        dtype, shape = Native.variable_spec(handle)
        invalid!("the variable is #{dtype}, and the value #{value.dtype}") if dtype && dtype != value.dtype
        next if Shapes.compatible?(shape, value.shape)

        invalid!("the variable has shape #{shape}, and the value #{value.shape}")
      end

      guard(/Resource(SparseApply|Apply|Scatter|Gather|StridedSlice|CountUpTo)\w*/) do |*inputs|
        inputs.each { |input| variable_of(input, @call[:T] || @call[:dtype]) if input.dtype == :resource }
      end

      guard(/ResourceGather/) do |handle, indices|
        shape = variable_of(handle, attr(:dtype))
        batch = 0...attr(:batch_dims)
        in_range = shape && batch.end.between?(0, [shape.size - 1, rank_of(indices)].min)
        next if batch.end.zero? || (in_range && shape[batch] == indices.shape[batch])

        invalid!("batch_dims #{batch.end} does not suit shapes #{shape} and #{indices.shape}")
      end
    end
  end
end
