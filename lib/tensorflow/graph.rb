# frozen_string_literal: true

require_relative "tracing/dot"
require_relative "tracing/graph_builder"

module TensorFlow
  # A computation as named nodes, for a Session to run.
  #
  # @example
  #   graph = Tf::Graph.new
  #   graph.as_default { Tf.square(Tf.placeholder(:float, name: "x"), name: "y") }
  #   Tf::Session.new(graph).run("y", feed: {"x" => 3}) # => 9.0
  class Graph
    # @api private
    attr_reader :builder

    # An empty graph.
    def initialize
      @builder = Tracing::GraphBuilder.new
    end

    # Ops in the block add nodes instead of computing. Returns the block's value.
    def as_default = Dispatch::Scope.with(builder: @builder, tapes: []) { yield self }

    # Its nodes, in the order in which they were added.
    def operations = @builder.operations

    # The variables that its nodes use.
    def variables = @builder.variables

    # Finds something by name. "loss:1" is an output. "loss" is the node's first output, the
    # variable that the node stands for, or the operation itself if it has no outputs.
    def [](name)
      node, index = name.to_s.b.match(/\A(.*?)(?::(\d+))?\z/m).captures
      found = @builder.find(node.force_encoding(Encoding::UTF_8))
      found = output_of(found, index&.to_i) if found.is_a?(Operation)
      found or raise NotFoundError, "the graph has no #{name.inspect}#{suggestion(node)}"
    end

    # A serialised GraphDef. If the graph has variables, running its "init" node gives them their
    # present values.
    def to_graph_def = @builder.to_graph_def

    # A picture of the graph in Graphviz's language.
    def to_dot = Tracing::Dot.render(@builder)

    # How many nodes it has.
    def inspect = "#<#{self.class} #{operations.size} nodes>"

    private

    def output_of(operation, index)
      return operation.outputs.first || operation if index.nil?

      operation.outputs[index] if index < operation.outputs.size
    end

    def suggestion(name)
      closest = closest_name(name)
      placeholders = operations.select { |operation| operation.type == :Placeholder }.map(&:name)
      guess = "; did you mean #{closest.inspect}?" if closest
      "#{guess} (its placeholders are #{placeholders.first(20)})"
    end

    def closest_name(name)
      return unless defined?(DidYouMean)

      DidYouMean::SpellChecker.new(dictionary: operations.map(&:name)).correct(name.scrub).first
    end
  end
end
