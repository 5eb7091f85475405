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

        check_composites(result) if @composite_specs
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
        invariants = describe_composites(invariants) if Dispatch::Composites.any?(@variables)
        return @initial.map(&:shape) unless invariants

        given = Dispatch::Structure.flatten_like(@variables, invariants)
        invalid!("shape_invariants must have a shape for each of loop_vars") unless given

        given.unshift([]) if @limit
        given.map { |shape| shape.is_a?(TensorSpec) ? shape.shape : shape }
      end

      private

      # From here on each ragged or sparse variable is known only by its spec, which leaves open
      # how many values it holds. Returns the invariants, with such a spec for each.
      def describe_composites(invariants)
        items = Dispatch::Composites.flatten(@variables)
        given = invariants ? Dispatch::Composites.flatten_like(@variables, invariants) : []
        return invariants unless given

        shapes = items.zip(given).map do |item, invariant|
          next composite_spec(item, invariants ? invariant : item) if composite?(item)

          invariants ? invariant : tensor(item).shape
        end
        @composite_specs = shapes.map { |shape| shape if composite?(shape) }
        described = @composite_specs.zip(items).map { |spec, item| spec || item }
        @variables = Dispatch::Composites.pack(@variables, described)
        Dispatch::Composites.pack(@variables, shapes)
      end

      def composite?(item) = Dispatch::Composites.composite?(item)

      def composite_spec(item, invariant)
        shape = invariant.respond_to?(:shape) ? invariant.shape : invariant
        item.type_spec.with_shape(shape).tap { |spec| spec.convert(item) }
      end

      def check_composites(result)
        items = Dispatch::Composites.flatten_like(@variables, result)
        @composite_specs.zip(items) do |spec, item|
          next if spec.nil? || Dispatch::Shapes.common(spec.shape, item.shape) == spec.shape

          invalid!("a loop variable of shape #{spec.shape} becomes #{item.shape.inspect} " \
                   "in the body; pass shape_invariants: with nil for what varies")
        end
      end

      # A body with one variable may return it without the Array around it.
      def bare_variable?(result)
        @variables.size == 1 && Dispatch::Structure.flatten_like(@variables, result).nil?
      end
    end
  end
end
