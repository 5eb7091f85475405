# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # What `self` is inside a guard.
    class GuardContext
      include Support

      def initialize(call, hints)
        @call = call
        @hints = hints
      end

      # Returns the hints, with what the guards have added.
      def apply(guards)
        inputs = @call.inputs
        guards.each { |guard| instance_exec(*inputs, &guard.check) if guard.applies_to?(inputs) }
        @hints
      rescue InvalidArgumentError, UnimplementedError => e
        raise e.exception("#{@call.type}: #{e.message}"), cause: nil
      end

      private

      def attr_of(name) = @call[name]

      def may_never_end!
        @hints = @hints.with(endless: true)
      end

      def run_after(operation)
        @hints = @hints.also_after(operation)
      end

      # Raises now if the condition is known to fail. If only running the graph can tell, the op
      # waits for an Assert.
      def demand(condition, message)
        condition = op(:All, condition, all_axes(condition)) if condition.is_a?(Tensor)
        case known(condition)
        when false then invalid!(message)
        when nil
          assertion = bind_op(:Assert, condition, ["#{@call.type}: #{message}"])
          run_after(Scope.current.perform(assertion))
        end
      end

      def demand_rank(x, wanted, name)
        return ranked(x, wanted, name) if x.shape

        demand(op(:Equal, rank(x), wanted), "#{name} must have rank #{wanted}")
      end

      def refuse_scalar(x, name) = demand(rank(x) > 0, "#{name} must have rank 1 or more")

      # An Integer, or a tensor where the rank is not known yet.
      def rank(x) = x.shape ? x.shape.size : op(:Rank, x)

      def all_axes(x) = x.shape ? [*0...x.shape.size] : op(:Range, 0, rank(x), 1)
    end
  end
end
