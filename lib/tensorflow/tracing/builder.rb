# frozen_string_literal: true

require_relative "replay"

module TensorFlow
  module Tracing
    # Turns calls into the nodes of a native graph. Subclasses decide how outside tensors get in,
    # and what orders the stateful ops.
    #
    # An operation keeps the inputs that it was given, and not their copies in this graph, so
    # gradients reach outside tensors directly.
    class Builder
      include Native::Dispatch

      NODE_NAME = %r{\A[A-Za-z0-9.][A-Za-z0-9_./>-]*\z}
      # The ops whose result follows from their input's shape.
      SHAPE_READERS = {
        Shape: ->(shape) { shape },
        Size: ->(shape) { shape.reduce(1, :*) },
        Rank: ->(shape) { shape.size }
      }.freeze

      def initialize
        @native = Native::Graph.new
        @nodes = {}
        @suffixes = Hash.new(0)
        @captures = {}.compare_by_identity
        @variables = {}.compare_by_identity
        @inner_builders = {}.compare_by_identity
        @beyond_xla = false
      end

      def operations = @nodes.values
      def variables = @variables.values

      def use_variable(variable, handle)
        @variables[handle] = variable
      end

      # Those of the functions, branches and loops that it calls.
      def inner_builders = @inner_builders.keys
      def use_builder(inner) = @inner_builders[inner] = true

      # Whether it, or a body that it calls, has an op that XLA lacks, in place of slower ones that
      # a trace for XLA would get.
      def beyond_xla? = @beyond_xla
      def beyond_xla! = @beyond_xla = true

      def add(call, hints, device) = add_node(call, hints, device)

      def constant(tensor, name = nil)
        call = bind_op(:Const, value: tensor, dtype: tensor.dtype)
        add_node(call, Operation.hints(name:), nil, tensor).outputs.first
      end

      def placeholder(dtype, shape, name = nil)
        add_node(bind_op(:Placeholder, dtype:, shape:), Operation.hints(name:)).outputs.first
      end

      # The same values, out of a node with this name.
      def label(tensors, name)
        return tensors if name.nil? || tensors.empty?

        call = tensors.size == 1 ? bind_op(:Identity, tensors.first) : bind_op(:IdentityN, tensors)
        Dispatch::Scope.current.perform(call, Operation.hints(name:)).outputs
      end

      # A node with this name that runs the operation.
      def after(operation, name)
        add_node(bind_op(:NoOp), Operation.hints(name:, after: [operation]))
      end

      # The tensor itself if it is of this graph, and otherwise what stands for it here.
      def local(tensor)
        return tensor if own?(tensor)

        @captures[tensor] ||= capture(tensor)
      end

      # `Tf.cond`, with a predicate that is known only as the graph runs.
      def add_cond(predicate, true_fn, false_fn)
        traces = [true_fn, false_fn].map { |branch| Trace.new { branch.call } }
        node = Conditional.new(traces).add(Tf.reshape(predicate, []))
        result = traces.first.pack(node.outputs)
        Dispatch::Composites.widen(result, traces.last.structure) || (node if for_session?)
      end

      # `Tf.while_loop`.
      def add_loop(steps, shape_invariants)
        steps.unpack(Loop.new(steps, steps.shapes(shape_invariants)).add)
      end

      # `Tf.gradients`.
      def gradients(targets, sources, seeds, unconnected, stops:)
        targets&.grep(SymbolicTensor) do |target|
          raise target.out_of_scope_error unless sees?(target)
        end
        Dispatch::Composites.differentiate(sources) do |dense|
          Autodiff::Backprop.between(operations, targets, dense, seeds, unconnected, stops:)
        end
      end

      # Computes one of its tensors now, which works if that depends on no placeholder.
      def evaluate(tensor) = Dispatch::Scope.eagerly { Replay.new { true }.resolve(tensor) }

      private

      def own?(tensor) = tensor.is_a?(SymbolicTensor) && tensor.builder.equal?(self)

      # `origin` is the result as an eager tensor, where that is known already.
      def add_node(call, hints, device = nil, origin = nil)
        inputs = call.inputs.map { |input| local(input).endpoint }
        name = unique_name(hints.name || call.type)
        after = (hints.after || []).map(&:name)
        specs = @native.add(name, call, inputs, after, device, hints.own_kernel)
        @nodes[name] = Operation.new(call, [], hints, device, name)
        add_outputs(@nodes[name], specs, origin || result_from_shape(call, specs))
        @nodes[name]
      end

      def add_outputs(node, specs, origin)
        constant = !origin.nil? || constant_call?(node.call, node.hints)
        shapes = node.hints.shapes
        specs.each_with_index do |(dtype, shape), index|
          shape = @native.refine_shape([node.name, index], shapes[index]) if shapes
          place = {builder: self, node:, index:}
          node.outputs << SymbolicTensor.build(dtype, shape, **place, constant:, origin:)
        end
      end

      def result_from_shape(call, specs)
        reader = SHAPE_READERS[call.type]
        return unless reader && Dispatch::Shapes.known?(call.inputs.first.shape)

        dtype, = specs.first
        Native.convert(reader.call(call.inputs.first.shape), dtype)
      end

      # Whether its results are settled before the graph runs.
      def constant_call?(call, hints)
        return false if call.stateful? || hints.endless || call.type == :Placeholder
        return false if hints.after&.any?

        call.inputs.grep(SymbolicTensor).all?(&:constant?)
      end

      def unique_name(wanted)
        wanted = wanted.to_s
        unless NODE_NAME.match?(wanted.b)
          raise InvalidArgumentError,
                "#{wanted.inspect} cannot name a node; use ASCII letters, digits and _ . / -"
        end

        name = wanted
        name = "#{wanted}_#{@suffixes[wanted] += 1}" while @nodes.key?(name)
        name.encode(Encoding::UTF_8).freeze
      end
    end
  end
end
