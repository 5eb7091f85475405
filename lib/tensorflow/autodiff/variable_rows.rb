# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Some rows of a variable, which a traced update reads and changes as if they were all of it.
    class VariableRows
      include Dispatch::Support

      # `ids` is a vector of row numbers, all in range. A row that comes twice gets both changes.
      def initialize(variable, ids)
        @variable = variable
        @ids = ids
      end

      # The same rows of another variable.
      def in(variable) = VariableRows.new(variable, @ids)

      def read_value = Tf.gather(@variable, @ids)

      # These two give the operation that ends the change.
      def assign_add(delta) = scatter(:ResourceScatterNdAdd, delta)
      def assign_sub(delta) = scatter(:ResourceScatterNdSub, delta)

      private

      # The kernel works in place, on a copy if a tensor still shares the variable's buffer. It also
      # makes each later read copy the whole variable, which the second op undoes. XLA neither
      # needs nor has that op.
      def scatter(type, delta)
        change = perform(bind_op(type, @variable.handle, Tf.expand_dims(@ids, 1), delta))
        builder = Dispatch::Scope.current.builder
        return change if builder.for_xla?

        builder.beyond_xla!
        perform(bind_op(:DisableCopyOnRead, @variable.handle), after: [change])
      end

      def perform(call, **hints)
        Dispatch::Scope.current.perform(call, Operation.hints(repeatable: true, **hints))
      end
    end
  end
end
