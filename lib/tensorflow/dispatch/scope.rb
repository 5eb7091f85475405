# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # The graph, tapes and device in force on this fiber. With none of them, ops never leave native code.
    class Scope
      # The native dispatcher reads the same key.
      KEY = :tensorflow_scope
      NO_HINTS = Operation.hints

      attr_reader :builder, :tapes, :device

      class << self
        def current
          scope = Thread.current[KEY]
          scope.nil? || scope.interrupted? ? EAGER : scope
        end

        def with(builder: current.builder, tapes: current.tapes, device: current.device)
          outer = Thread.current[KEY]
          begin
            Thread.current[KEY] = (new(builder, tapes, device) if builder || device || !tapes.empty?)
            yield
          ensure
            Thread.current[KEY] = outer
          end
        end

        # A call to a worker may wait for good.
        def remote?(device) = !device.nil? && !device.start_with?("/job:localhost/")

        # Steps out of any graph and any tape.
        def eagerly(&) = with(builder: nil, tapes: [], &)
      end

      def initialize(builder, tapes, device)
        @builder = builder
        @tapes = tapes
        @device = device
        @made_in_trap = Concurrency::Trap.running?
      end

      EAGER = new(nil, [].freeze, nil).freeze

      # Whether a `trap` handler has cut in. Its ops must not join the trace or the tape of the code that it interrupted.
      def interrupted? = !equal?(EAGER) && !@made_in_trap && Concurrency::Trap.running?

      # Returns what the op gives. In a Graph, an op without outputs gives its node, so that it can be run.
      def dispatch(call, hints = NO_HINTS)
        return EAGER.dispatch(call, hints) if interrupted?

        operation = perform(call, hints)
        call.group(operation.outputs) || (operation if @builder&.deferred?)
      end

      def perform(call, hints = NO_HINTS)
        hints = Guards.check(call, hints) if call.guarded?
        operation = @builder ? @builder.add(call, hints, @device) : Operation.new(call, run(call, hints), hints, @device)
        @tapes.each { |tape| tape.record(operation) }
        operation
      end

      def use_variable(variable, handle)
        @builder&.use_variable(variable, handle)
        @tapes.each { |tape| tape.use_variable(variable, handle) }
      end

      private

      def run(call, hints)
        call.inputs.each { |input| raise input.out_of_scope_error if input.is_a?(SymbolicTensor) }
        hints.endless || Scope.remote?(@device) ? Concurrency::Interruptible.run(call, @device) : call.run(@device, nil)
      end
    end
  end
end
