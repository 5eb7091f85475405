# frozen_string_literal: true

module TensorFlow
  # The output of a node in a graph or a traced function. Ops take it like any tensor, and add
  # further nodes.
  #
  # It has a dtype and a shape, which may be partly unknown. It has no values until the graph runs,
  # so `value` and all that needs it raise FailedPreconditionError.
  #
  # @example
  #   x = Tf::Graph.new.as_default { Tf.placeholder(:float, shape: [nil, 2]) * 2 }
  #   x.shape # => [nil, 2]
  #   x.value # raises Tf::FailedPreconditionError
  class SymbolicTensor < Tensor
    # The Operation that makes it.
    attr_reader :node

    # @api private
    attr_reader :builder, :origin

    # @api private
    # The same value as an Autodiff::RowGradient, or nil.
    attr_accessor :row_gradient

    # @api private
    # `origin` is the eager tensor behind a constant node.
    def self.build(dtype, shape, **fields) = Native.symbolic(dtype, shape).attach(**fields)

    # The name of its node, and its position among that node's outputs, such as `"loss:0"`.
    def name = endpoint.join(":")

    # The name, the shape and the dtype.
    def inspect = "#<#{self.class} #{name.inspect} shape=#{shape.inspect} dtype=#{dtype.inspect}>"

    # @api private
    def endpoint = [@node.name, @index]

    # @api private
    # Whether its value is settled before the graph runs.
    def constant? = @constant

    # @api private
    # The eager tensor that it stands for, or nil unless it is `constant?`.
    def constant
      @origin ||= evaluate if @constant
    end

    # @api private
    # Computes it now, which works if it depends on no placeholder.
    def evaluate = @builder.evaluate(self)

    # @api private
    def out_of_scope_error
      FailedPreconditionError.new("#{inspect} #{@builder.out_of_scope_advice}")
    end

    # @api private
    def attach(builder:, node:, index:, constant:, origin:)
      @builder = builder
      @node = node
      @index = index
      @constant = constant
      @origin = origin
      self
    end

    private

    # With no values yet, it equals only itself.
    def same_values?(_other) = false
  end
end
