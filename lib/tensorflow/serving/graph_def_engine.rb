# frozen_string_literal: true

require_relative "session_engine"

module TensorFlow
  module Serving
    # A frozen GraphDef. By default its placeholders are the inputs, and the nodes that nothing uses are the outputs.
    class GraphDefEngine < SessionEngine
      Node = Struct.new(:name, :op, :inputs)
      NO_RESULT = %w[Assert Const NoOp Placeholder PlaceholderWithDefault].freeze
      VARIABLES = %w[VarHandleOp Variable VariableV2].freeze

      def initialize(path, inputs: nil, outputs: nil)
        graph_def = Formats::ModelFile.read(path)
        @nodes = read_nodes(graph_def)
        names = [inputs || placeholders, outputs || ends].map { |side| [*side].map(&:to_s).uniq }
        specs = describe(graph_def, names.flatten)
        tensors = names.map { |side| side.map { |name| endpoint(name).join(":") } }
        signature = Model::Signature.new("serving_default", *names.map { |side| specs.values_at(*side) })
        @init = @nodes.any? { |node| VARIABLES.include?(node.op) } && init_op
        @nodes = nil
        super(graph_def, {signature => tensors})
      end

      private

      def read_nodes(graph_def)
        outline = Native.decode_proto(:GraphDefOutline, graph_def)
        nodes = outline[:node].map { |node| Node.new(node[:name], node[:op], node[:input]) }
        nodes.any? ? nodes : raise(InvalidArgumentError, "it is no GraphDef, .tflite or .keras file")
      end

      def placeholders = @nodes.select { |node| node.op == "Placeholder" }.map(&:name)

      def ends
        used = @nodes.flat_map(&:inputs).grep_v(/\A\^/).to_h { |input| [endpoint(input).first, true] }
        results = @nodes.reject { |node| NO_RESULT.include?(node.op) || node.op.start_with?("Assign") }
        results.map(&:name).reject { |name| used.key?(name) }
      end

      def endpoint(name) = name.match(/\A(.*?)(?::(\d{1,9}))?\z/m).then { |match| [match[1], match[2].to_i] }

      def describe(graph_def, names)
        nodes = names.map { |name| endpoint(name).first }
        missing, = nodes - @nodes.map(&:name)
        no_tensor!(missing) if missing
        names.zip(Native.describe_nodes(graph_def, nodes)).to_h do |name, outputs|
          dtype, shape = outputs[endpoint(name).last] || no_tensor!(name)
          [name, TensorSpec.new(shape, dtype, name:)]
        end
      rescue NotFoundError => e
        raise explained(e), cause: nil
      end

      def no_tensor!(name)
        raise NotFoundError, "the graph has no tensor #{name.inspect}; its placeholders are #{placeholders.first(20)}, " \
                             "and its last nodes #{ends.first(20)}"
      end

      # Graph#to_graph_def writes such a node.
      def init_op
        return "init" if @nodes.any? { |node| node.name == "init" }

        raise FailedPreconditionError, "the graph is not frozen: it has variables and no values for them"
      end

      def prepare(session) = @init && session.run(Native::Plan.new([], [], [@init]), [])
    end
  end
end
