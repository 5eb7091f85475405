# frozen_string_literal: true

module TensorFlow
  # One use of an op: an entry on a tape, or a node of a graph.
  class Operation
    # The node's name, unique in its graph; nil for an op that ran eagerly.
    attr_reader :name
    # Its result tensors, in one flat Array.
    attr_reader :outputs

    # What a caller knows about a call that the op itself does not say.
    # - rule: its gradient, in place of the table's
    # - shapes: of its outputs, where TensorFlow cannot infer them
    # - after: operations that must run first
    # - endless: whether it may loop or wait for good
    Hints = Struct.new(:name, :rule, :shapes, :after, :endless, keyword_init: true)
    NO_HINTS = Hints.new.freeze
    private_constant :Hints, :NO_HINTS

    # @api private
    attr_reader :call, :hints, :device, :order

    # @api private
    def self.hints(**fields) = fields.empty? ? NO_HINTS : Hints.new(**fields)

    # @api private
    # Numbers the nodes of all graphs as they are added.
    def self.next_order = @nodes = (@nodes || 0) + 1

    # @api private
    def initialize(call, outputs, hints, device, name = nil)
      @call = call
      @outputs = outputs
      @hints = hints
      @device = device
      @name = name
      @order = Operation.next_order if name
    end

    # The op's name, such as :MatMul.
    def type = @call.type

    def inputs = @call.inputs

    # An attr's value, or its default.
    def [](attr) = @call[attr.to_sym]

    def inspect = "#<#{self.class} #{name.inspect} type=#{type}>"
  end
end
