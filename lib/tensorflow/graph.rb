# frozen_string_literal: true

require_relative "tracing/graph_builder"
require_relative "tracing/dot"

module TensorFlow
  # A computation as named nodes, for a Session to run.
  class Graph
    # @api private
    attr_reader :builder

    def initialize
      @builder = Tracing::GraphBuilder.new
    end

    # Ops in the block add nodes instead of computing. Returns the block's value.
    def as_default = Dispatch::Scope.with(builder: @builder, tapes: []) { yield self }

    def operations = @builder.operations
    def variables = @builder.variables

    # By name: "loss:1" is an output, and "loss" is the node's first output, the variable that it stands for,
    # or the operation itself if it has no outputs.
    def [](name)
      node, index = name.to_s.b.match(/\A(.*?)(?::(\d+))?\z/m).captures
      found = @builder.find(node.force_encoding(Encoding::UTF_8))
      found = found.outputs.at([index.to_i, found.outputs.size].min) || (found unless index) if found.is_a?(Operation)
      found or raise NotFoundError, "the graph has no #{name.inspect}#{suggestion(node)}"
    end

    # A serialised GraphDef. If the graph has variables, running its "init" node gives them their present values.
    def to_graph_def = @builder.to_graph_def

    # A picture of the graph in Graphviz's language.
    def to_dot = Tracing::Dot.render(@builder)

    def inspect = "#<#{self.class} #{operations.size} nodes>"

    private

    def suggestion(name)
      names = operations.map(&:name)
      close = defined?(DidYouMean) ? DidYouMean::SpellChecker.new(dictionary: names).correct(name.scrub) : []
      placeholders = operations.select { |operation| operation.type == :Placeholder }.map(&:name)
      "#{"; did you mean #{close.first.inspect}?" if close.any?} (its placeholders are #{placeholders.first(20)})"
    end
  end
end
