# frozen_string_literal: true

module TensorFlow
  module Keras
    # A layer's future output while a functional model is being wired. It has a shape and a dtype, and no value.
    class KerasTensor
      include Dispatch::Structure::TensorLike

      # One call of a layer: `outputs` is flat, and `serial` orders calls by age.
      Node = Struct.new(:layer, :arguments, :options, :outputs, :serial) do
        def inputs = KerasTensor.within([arguments, options])

        # The same, with keywords in the positions that they stand for.
        def inputs_by_position = KerasTensor.within(layer.__send__(:by_position, arguments, options))
      end
      private_constant :Node

      @calls = 0

      attr_reader :shape, :dtype

      # @api private
      attr_reader :node, :index

      class << self
        # @api private
        # Records the call, and gives a KerasTensor for each tensor or spec of its result.
        def record(layer, arguments, options, result)
          node = Node.new(layer, arguments, options, [], @calls += 1)
          Dispatch::Structure.map(result) { |leaf| new(leaf.shape, leaf.dtype, node) }
        end

        # @api private
        # In Keras's order, which takes a Hash by sorted keys.
        def within(structure)
          Dispatch::Structure.flatten(Dispatch::Structure.sorted(structure)).grep(self)
        end
      end

      # @api private
      def initialize(shape, dtype, node)
        @shape = shape.freeze
        @dtype = dtype
        @node = node
        @index = node.outputs.size
        node.outputs << self
      end

      # That of the layer that makes it.
      def name = @node.layer.name

      # Each of these wires in a merging layer, or a Rescaling for a number.
      def +(other) = other.is_a?(Numeric) ? rescaled(1, other) : Layers::Add.new.call([self, other])
      def -(other) = other.is_a?(Numeric) ? rescaled(1, -other) : Layers::Subtract.new.call([self, other])
      def *(other) = other.is_a?(Numeric) ? rescaled(other, 0) : Layers::Multiply.new.call([self, other])

      def inspect = "#<#{self.class} #{name.inspect} shape=#{shape.inspect} dtype=#{dtype.inspect}>"

      private

      def rescaled(scale, offset) = Layers::Rescaling.new(scale, offset).call(self)
    end
  end
end
