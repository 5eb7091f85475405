# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # The graph builder, tapes and device in force on this fiber. With none of them there is no
    # scope, and ops never leave native code.
    class Scope
      # The native dispatcher reads the same key.
      KEY = :tensorflow_scope

      attr_reader :builder, :tapes, :device

      class << self
        def current
          scope = Thread.current[KEY]
          scope.nil? || scope.interrupted? ? EAGER : scope
        end

        # Runs the block in a scope like `from`, with some of the three changed.
        def with(from = current, builder: from.builder, tapes: from.tapes, device: from.device)
          outer = Thread.current[KEY]
          begin
            needed = builder || device || !tapes.empty?
            Thread.current[KEY] = needed ? new(builder, tapes, device) : nil
            yield
          ensure
            Thread.current[KEY] = outer
          end
        end

        # Steps out of any graph and any tape.
        def eagerly(&) = Thread.current[KEY] ? with(builder: nil, tapes: [], &) : yield

        # Steps out of any device too.
        def outside_any(&) = with(builder: nil, tapes: [], device: nil, &)

        # Whether the device is a worker's, where a call may wait forever.
        def remote?(device) = !device.nil? && !device.start_with?("/job:localhost/")
      end

      def initialize(builder, tapes, device)
        @builder = builder
        @tapes = tapes
        @device = device
        @made_in_trap = Concurrency::Trap.running?
        # Where there is nothing to do but record, the native dispatcher reads this and does it.
        @ledgers = tapes.filter_map(&:ledger) unless builder || device
      end

      EAGER = new(nil, [].freeze, nil).freeze

      # Whether a `trap` handler has cut in. Its ops must not join the trace or the tape of the code
      # that it interrupted.
      def interrupted? = !equal?(EAGER) && !@made_in_trap && Concurrency::Trap.running?

      # Returns what the op gives: a tensor, an Array of them, or nil. In a Graph, an op without
      # outputs gives its node, so that a session can run it.
      def dispatch(call, hints = Hints::NONE)
        return EAGER.dispatch(call, hints) if interrupted?

        operation = perform(call, hints)
        call.group(operation.outputs) || (operation if @builder&.for_session?)
      end

      # Runs the call or adds it to the graph, shows it to each tape, and returns its Operation.
      def perform(call, hints = Hints::NONE)
        hints = Guards.check(call, hints) if call.guarded?
        operation = @builder ? @builder.add(call, hints, @device) : run(call, hints)
        @tapes.each { |tape| tape.record(operation) }
        operation
      end

      def use_variable(variable, handle)
        @builder&.use_variable(variable, handle)
        @tapes.each { |tape| tape.use_variable(variable, handle) }
      end

      private

      # For an op that the native dispatcher ran.
      def operation_for(call, outputs) = Operation.new(call, outputs, Hints::NONE, nil)

      def run(call, hints)
        escaped = call.symbolic_input
        raise escaped.out_of_scope_error if escaped

        outputs =
          if hints.endless || Scope.remote?(@device)
            Concurrency::Interruptible.run(call, @device)
          else
            call.run(@device, nil)
          end
        Operation.new(call, outputs, hints, @device)
      end
    end
  end
end
