# frozen_string_literal: true

module TensorFlow
  module Functions
    # The two lambdas of a `Tf.while_loop`, as steps over one flat Array of tensors: the state.
    # With `maximum_iterations:`, the state begins with a count of the rounds.
    class LoopSteps
      include Dispatch::Support

      # The state before the first round.
      attr_reader :initial
      # The most rounds that it runs, as a tensor, or nil.
      attr_reader :limit

      def initialize(condition, body, variables, limit)
        unless variables.is_a?(Array) && !variables.empty?
          invalid!("loop_vars must be an Array with at least one item")
        end

        @condition = condition
        @body = body
        @variables = variables
        @limit = limit && tensor(limit, :int32)
        @initial = Dispatch::Structure.flatten(variables).map { |value| tensor(value) }
        @initial.unshift(tensor(0)) if @limit
      end

      # Loops in Ruby, and returns the last values.
      def run
        state = @initial
        state = advance(state) while proceed(state).value
        unpack(state)
      end

      # A bool tensor that says whether to do another round.
      def proceed(state)
        verdict = Tf.reshape(tensor(@condition.call(*unpack(state)), :bool), [])
        @limit ? verdict & (state.first < @limit) : verdict
      end

      # The state after one more round.
      def advance(state)
        result = @body.call(*unpack(state))
        result = [result] if bare_variable?(result)
        values = Dispatch::Structure.flatten_like(@variables, result)
        invalid!("the loop body must give the structure of loop_vars") unless values

        values.unshift(state.first + 1) if @limit
        values.zip(state).map { |value, before| tensor(value, before.dtype) }
      end

      # The state in the structure of `loop_vars`. It is a copy, since the body may assign to it.
      def unpack(state)
        values = @limit ? state.drop(1) : state
        Dispatch::Structure.copy(Dispatch::Structure.pack(@variables, values))
      end

      # The shape that each tensor of the state keeps through all rounds.
      def shapes(invariants)
        return @initial.map(&:shape) unless invariants

        given = Dispatch::Structure.flatten_like(@variables, invariants)
        invalid!("shape_invariants must have a shape for each of loop_vars") unless given

        given.unshift([]) if @limit
        given.map { |shape| shape.is_a?(TensorSpec) ? shape.shape : shape }
      end

      private

      # A body with one variable may return it without the Array around it.
      def bare_variable?(result)
        @variables.size == 1 && Dispatch::Structure.flatten_like(@variables, result).nil?
      end
    end
  end
end
