# frozen_string_literal: true

module TensorFlow
  # One use of an op: a node of a graph, or an entry on a tape.
  #
  # @example
  #   graph = Tf::Graph.new
  #   product = graph.as_default { Tf.matmul([[1.0]], [[2.0]], transpose_a: true) }
  #   product.node.type          # => :MatMul
  #   product.node[:transpose_a] # => true
  class Operation
    # The node's name, unique in its graph; nil for an op that ran eagerly.
    attr_reader :name
    # Its input tensors, in one flat Array.
    attr_reader :inputs
    # Its result tensors, in one flat Array.
    attr_reader :outputs

    # @api private
    attr_reader :call, :hints, :device, :order

    @node_count = 0

    class << self
      # @api private
      def hints(**fields) = fields.empty? ? Dispatch::Hints::NONE : Dispatch::Hints.new(**fields)

      # @api private
      # Numbers the nodes of all graphs as they are added.
      def next_order = @node_count += 1
    end

    # @api private
    def initialize(call, outputs, hints, device, name = nil)
      @call = call
      @inputs = call.inputs
      @outputs = outputs
      @hints = hints
      @device = device
      @name = name
      @order = Operation.next_order if name
    end

    # The op's name, such as :MatMul.
    def type = @call.type

    # An attr's value, or its default.
    def [](attr) = @call[attr.to_sym]

    # Its name and type.
    def inspect = "#<#{self.class} #{name.inspect} type=#{type}>"
  end
end
