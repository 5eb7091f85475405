# frozen_string_literal: true

require_relative "replay"

module TensorFlow
  module Tracing
    # Turns calls into the nodes of a native graph. Subclasses decide how outside tensors get in, and what orders effects.
    #
    # An operation keeps the inputs that it was given, captured or not, so gradients reach outside tensors directly.
    class Builder
      include Native::Dispatch

      NODE_NAME = %r{\A[A-Za-z0-9.][A-Za-z0-9_./>-]*\z}
      SHAPE_READERS = {
        Shape: ->(shape) { shape }, Size: ->(shape) { shape.reduce(1, :*) }, Rank: ->(shape) { shape.size }
      }.freeze
      private_constant :NODE_NAME, :SHAPE_READERS

      def initialize
        @native = Native::Graph.new
        @nodes = {}
        @suffixes = Hash.new(0)
        @captures = {}.compare_by_identity
        @variables = {}.compare_by_identity
      end

      def operations = @nodes.values
      def variables = @variables.values
      def use_variable(variable, handle) = @variables[handle] = variable

      def add(call, hints, device) = node(call, hints, device)

      def constant(tensor, name = nil)
        node(bind_op(:Const, value: tensor, dtype: tensor.dtype), Operation.hints(name:), nil, tensor).outputs.first
      end

      def placeholder(dtype, shape, name = nil)
        node(bind_op(:Placeholder, dtype:, shape:), Operation.hints(name:)).outputs.first
      end

      # The same values, out of a node with this name.
      def label(tensors, name)
        return tensors if name.nil? || tensors.empty?

        call = tensors.size == 1 ? bind_op(:Identity, tensors.first) : bind_op(:IdentityN, tensors)
        Dispatch::Scope.current.perform(call, Operation.hints(name:)).outputs
      end

      # A node with this name that runs the operation.
      def after(operation, name) = node(bind_op(:NoOp), Operation.hints(name:, after: [operation]))

      # The tensor's node in this graph.
      def local(tensor) = own?(tensor) ? tensor : @captures[tensor] ||= capture(tensor)

      # `Tf.cond`, with a predicate that is known only as the graph runs.
      def add_cond(predicate, true_fn, false_fn)
        traces = [true_fn, false_fn].map { |branch| Trace.new { branch.call } }
        node = Conditional.new(traces).add(Tf.reshape(predicate, []))
        traces.first.pack(node.outputs) || (node if deferred?)
      end

      # `Tf.while_loop`.
      def add_loop(steps, shape_invariants) = Loop.new(steps, shape_invariants).add

      # `Tf.gradients`.
      def gradients(targets, sources, seeds, unconnected, stops:)
        targets&.grep(SymbolicTensor) do |target|
          raise target.out_of_scope_error unless sees?(target)
        end
        Autodiff::Backprop.between(operations, targets, sources, seeds, unconnected, stops:)
      end

      # Computes one of its tensors now, which works if that depends on no placeholder.
      def evaluate(tensor) = Dispatch::Scope.eagerly { Replay.new { true }.resolve(tensor) }

      private

      def own?(tensor) = tensor.is_a?(SymbolicTensor) && tensor.builder.equal?(self)

      def node(call, hints, device = nil, origin = nil)
        inputs = call.inputs.map { |input| local(input).endpoint }
        name = unique_name(hints.name || call.type)
        specs = @native.add(name, call, inputs, (hints.after || []).map(&:name), device)
        operation = @nodes[name] = Operation.new(call, [], hints, device, name)
        origin ||= known_shape(call, specs)
        constant = !origin.nil? || constant_call?(call, hints)
        specs.each_with_index do |(dtype, shape), index|
          shape = @native.refine_shape([name, index], hints.shapes[index]) if hints.shapes
          output = SymbolicTensor.build(dtype, shape, builder: self, node: operation, index:, constant:, origin:)
          operation.outputs << output
        end
        operation
      end

      def known_shape(call, specs)
        reader = SHAPE_READERS[call.type] or return
        shape = call.inputs.first.shape
        Native.convert(reader.call(shape), specs.first.first) if Dispatch::Shapes.known?(shape)
      end

      def constant_call?(call, hints)
        !call.stateful? && !hints.endless && call.type != :Placeholder &&
          call.inputs.all? { |input| !input.is_a?(SymbolicTensor) || input.constant? }
      end

      def unique_name(wanted)
        wanted = wanted.to_s
        unless NODE_NAME.match?(wanted.b)
          raise InvalidArgumentError, "#{wanted.inspect} cannot name a node; use ASCII letters, digits and _ . / -"
        end

        name = wanted
        name = "#{wanted}_#{@suffixes[wanted] += 1}" while @nodes.key?(name)
        name.encode(Encoding::UTF_8).freeze
      end

      def describe_resource(node, handle)
        spec = Native.variable_spec(handle)
        @native.describe_resource(node.endpoint, *spec) if spec
        node
      end
    end
  end
end
