# frozen_string_literal: true

require_relative "builder"

module TensorFlow
  module Tracing
    # The nodes of a Graph. Nothing is chained here: a session runs only what its fetches need.
    class GraphBuilder < Builder
      # A variable's name may hold characters that a node's may not.
      def self.variable_name(variable)
        legal = variable&.name.to_s.b.gsub(%r{\A[^A-Za-z0-9.]+|[^\w./-]}, "")
        legal.empty? ? "Variable" : legal
      end

      def initialize
        super
        @assertions = []
        @variables_by_node = {}
        @tables_by_node = {}
      end

      # Whether nodes wait to be fetched. In a function, every stateful one runs on each call.
      def for_session? = true
      def for_xla? = false
      def sees?(tensor) = own?(tensor)

      # An operation, or the variable that it stands for.
      def find(name) = @variables_by_node[name] || @nodes[name]

      def created_variable(variable, handle)
        use_variable(variable, handle)
        local(handle)
      end

      # Nothing would fetch the Assert that checks a function's arguments, so the next node waits
      # for it.
      def add(call, hints, device)
        hints = hints.also_after(@assertions) if @assertions.any?
        operation = super(call, hints, device)
        @assertions = operation.type == :Assert ? [operation] : []
        operation
      end

      def nodes_as_graph_def = @native.to_graph_def

      # A copy of the graph, plus an "init" node that gives each variable its present value and
      # fills each table.
      def to_graph_def
        copy = GraphBuilder.new
        operations.each do |operation|
          copy.add_copy(operation, operation.inputs.map { |input| local(input) })
        end
        copy.add_initializer(@variables_by_node, @tables_by_node)
        copy.nodes_as_graph_def
      end

      def out_of_scope_advice
        "belongs to a Graph; use it inside that graph's as_default block, or in Session#run"
      end

      protected

      # Adds another graph's operation under the same name. `sources` are its inputs over there.
      def add_copy(operation, sources)
        inputs = sources.map do |source|
          name, index = source.endpoint
          @nodes.fetch(name).outputs[index]
        end
        hints = operation.hints.with(name: operation.name)
        add_node(operation.call.with_inputs(inputs), hints, operation.device)
      end

      def add_initializer(variables, tables)
        assignments = variables.map do |name, variable|
          value = Dispatch::Scope.eagerly { variable.read_value }
          call = bind_op(:AssignVariableOp, @nodes[name].outputs.first, value)
          add_node(call, Operation.hints(name: "#{name}/Assign"))
        end
        imports = tables.map do |name, table|
          call = bind_op(:LookupTableImportV2, @nodes[name].outputs.first, *table.contents)
          add_node(call, Operation.hints(name: "#{name}/Import"))
        end
        after = assignments + imports
        add_node(bind_op(:NoOp), Operation.hints(name: "init", after:)) if after.any?
      end

      private

      def capture(tensor)
        raise tensor.out_of_scope_error if tensor.is_a?(SymbolicTensor)
        return constant(tensor) unless tensor.dtype == :resource

        table = Dispatch::TableHandle.of(tensor)
        table ? table_node(table) : variable_node(tensor)
      end

      def table_node(table)
        name = unique_name("table")
        @tables_by_node[name] = table
        call = bind_op(table.named_op, **table.attrs, shared_name: name)
        add_node(call, Operation.hints(name:)).outputs.first
      end

      def variable_node(handle)
        dtype, shape = Native.variable_spec(handle)
        unless dtype
          raise UnimplementedError, "of resources, a Graph takes only variables and lookup tables"
        end

        variable = @variables[handle]
        name = unique_name(GraphBuilder.variable_name(variable))
        @variables_by_node[name] = variable if variable
        call = bind_op(:VarHandleOp, dtype:, shape:, shared_name: name)
        add_node(call, Operation.hints(name:)).outputs.first
      end
    end
  end
end
