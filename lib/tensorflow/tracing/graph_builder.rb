# frozen_string_literal: true

require_relative "builder"

module TensorFlow
  module Tracing
    # The nodes of a Graph. Nothing is chained here: a session runs only what its fetches need.
    class GraphBuilder < Builder
      def initialize
        super
        @assertions = []
        @variables_by_node = {}
      end

      def deferred? = true
      def sees?(tensor) = own?(tensor)

      # An operation, or the variable that it stands for.
      def find(name) = @variables_by_node[name] || @nodes[name]

      def created_variable(variable, handle)
        use_variable(variable, handle)
        local(handle)
      end

      # Nothing would fetch a function's own check, so the node after it waits for it.
      def add(call, hints, device)
        hints = Operation.hints(**hints.to_h, after: [*hints.after, *@assertions].uniq) if @assertions.any?
        super(call, hints, device).tap { |operation| @assertions = operation.type == :Assert ? [operation] : [] }
      end

      def nodes_as_graph_def = @native.to_graph_def

      # A copy of the graph, plus an "init" node that gives each variable its present value.
      def to_graph_def
        copy = GraphBuilder.new
        operations.each { |operation| copy.adopt(operation, operation.inputs.map { |input| local(input) }) }
        copy.finish_export(@variables_by_node)
      end

      def out_of_scope_advice = "belongs to a Graph; use it inside that graph's as_default block, or in Session#run"

      protected

      def adopt(operation, sources)
        inputs = sources.map { |source| @nodes.fetch(source.node.name).outputs[source.endpoint.last] }
        hints = Operation.hints(**operation.hints.to_h, name: operation.name)
        node(operation.call.with_inputs(inputs), hints, operation.device)
      end

      def finish_export(variables)
        assignments = variables.map do |name, variable|
          call = bind_op(:AssignVariableOp, @nodes[name].outputs.first, Dispatch::Scope.eagerly { variable.read_value })
          node(call, Operation.hints(name: "#{name}/Assign"))
        end
        node(bind_op(:NoOp), Operation.hints(name: "init", after: assignments)) if assignments.any?
        @native.to_graph_def
      end

      private

      def capture(tensor)
        raise tensor.out_of_scope_error if tensor.is_a?(SymbolicTensor)

        tensor.dtype == :resource ? variable_node(tensor) : constant(tensor)
      end

      def variable_node(handle)
        dtype, shape = Native.variable_spec(handle)
        raise UnimplementedError, "of resources, a Graph takes only variables" unless dtype

        variable = @variables[handle]
        legal = (variable&.name || "").b.gsub(%r{\A[^A-Za-z0-9.]+|[^\w./-]}, "")
        name = unique_name(legal.empty? ? "Variable" : legal)
        @variables_by_node[name] = variable if variable
        node(bind_op(:VarHandleOp, dtype:, shape:, shared_name: name), Operation.hints(name:)).outputs.first
      end
    end
  end
end
