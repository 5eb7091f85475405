# frozen_string_literal: true

require_relative "flat_graph_engine"

module TensorFlow
  module Serving
    # A frozen GraphDef. By default its placeholders are the inputs, and the nodes that nothing uses
    # are the outputs.
    class GraphDefEngine < FlatGraphEngine
      OPTIONS = %i[inputs outputs].freeze
      Node = Struct.new(:name, :op, :inputs)
      NO_RESULT_OPS = %w[Assert Const NoOp Placeholder PlaceholderWithDefault].freeze
      VARIABLE_OPS = %w[VarHandleOp Variable VariableV2].freeze
      # Graph#to_graph_def writes a node of this name, which gives the variables their values.
      INIT_OP = "init"
      # "node:1", or just "node" for its first output.
      TENSOR_NAME = /\A(?<node>.*?)(?::(?<index>\d{1,9}))?\z/m
      LISTED_NODES = 20

      def initialize(path, inputs: nil, outputs: nil)
        graph_def = Formats::ModelFile.read(path)
        @nodes = read_nodes(graph_def)
        inputs = as_names(inputs || placeholders)
        outputs = as_names(outputs || last_nodes)
        signature = build_signature(graph_def, inputs, outputs)
        @has_variables = @nodes.any? { |node| VARIABLE_OPS.include?(node.op) }
        check_init_op if @has_variables
        # A large graph has many, and only loading needs them.
        @nodes = nil
        super(graph_def, {signature => [full_names(inputs), full_names(outputs)]})
      end

      private

      def tracing_obstacle = "it is a frozen graph"

      def read_nodes(graph_def)
        nodes = Native.decode_proto(:GraphDefOutline, graph_def)[:node]
        raise InvalidArgumentError, "it is no GraphDef, .tflite or .keras file" if nodes.empty?

        nodes.map { |node| Node.new(node[:name], node[:op], node[:input]) }
      end

      def as_names(given) = [*given].map(&:to_s).uniq
      def node_name(tensor_name) = tensor_name[TENSOR_NAME, :node]
      def output_index(tensor_name) = tensor_name[TENSOR_NAME, :index].to_i
      def full_names(names) = names.map { |name| "#{node_name(name)}:#{output_index(name)}" }

      def placeholders = @nodes.select { |node| node.op == "Placeholder" }.map(&:name)

      # Those whose results no other node uses. An input that starts with ^ only sets an order.
      def last_nodes
        used = @nodes.flat_map(&:inputs).grep_v(/\A\^/).map { |input| node_name(input) }
        @nodes.select { |node| result?(node) }.map(&:name) - used
      end

      def result?(node) = !NO_RESULT_OPS.include?(node.op) && !node.op.start_with?("Assign")

      def build_signature(graph_def, inputs, outputs)
        specs = specs_by_name(graph_def, inputs + outputs)
        Model::Signature.new("serving_default", specs.values_at(*inputs), specs.values_at(*outputs))
      end

      def specs_by_name(graph_def, names)
        nodes = names.map { |name| node_name(name) }
        missing = nodes - @nodes.map(&:name)
        raise_no_tensor(missing.first) if missing.any?
        names.zip(Native.describe_nodes(graph_def, nodes)).to_h do |name, outputs|
          dtype, shape = outputs[output_index(name)] || raise_no_tensor(name)
          [name, TensorSpec.new(shape, dtype, name:)]
        end
      rescue NotFoundError => e
        raise explain_missing_op(e), cause: nil
      end

      def raise_no_tensor(name)
        raise NotFoundError, "the graph has no tensor #{name.inspect}; " \
                             "its placeholders are #{placeholders.first(LISTED_NODES)}, " \
                             "and its last nodes #{last_nodes.first(LISTED_NODES)}"
      end

      def check_init_op
        return if @nodes.any? { |node| node.name == INIT_OP }

        raise FailedPreconditionError,
              "the graph is not frozen: it has variables and no values for them"
      end

      def prepare(session)
        session.run(Native::Plan.new([], [], [INIT_OP]), []) if @has_variables
      end
    end
  end
end
