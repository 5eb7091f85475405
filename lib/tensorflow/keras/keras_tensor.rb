# frozen_string_literal: true

module TensorFlow
  module Keras
    # A layer's future output while a functional model is being wired. It has a shape and a dtype,
    # and no value.
    #
    # @example
    #   input = Tf::Keras::Input([3])
    #   Tf::Keras::Layers::Dense.new(2).call(input).shape # => [nil, 2]
    class KerasTensor
      include Dispatch::Structure::TensorLike

      # One call of a layer: `outputs` is flat, and `serial` orders calls by age.
      Node = Struct.new(:layer, :arguments, :options, :outputs, :serial) do
        def inputs = KerasTensor.all_in([arguments, options])

        # The same, with keywords in the positions that they stand for.
        def inputs_by_position
          KerasTensor.all_in(LayerState.inputs_by_position(layer, arguments, options))
        end
      end
      private_constant :Node

      @calls = 0

      # Its dimensions, with nil for the batch and for any other that is unknown.
      attr_reader :shape

      # The type of its elements, such as `:float`.
      attr_reader :dtype

      # @api private
      # The call that makes it, and its place among that call's outputs.
      attr_reader :node, :index

      class << self
        # @api private
        # Records the call, and gives a KerasTensor for each tensor or spec of its result.
        def record(layer, arguments, options, result)
          @calls += 1
          node = Node.new(layer, arguments, options, [], @calls)
          Dispatch::Structure.map(result) { |leaf| new(leaf.shape, leaf.dtype, node) }
        end

        # @api private
        # In Keras's order, which takes a Hash by sorted keys.
        def all_in(structure)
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

      # @api private
      # Whether `Keras::Input` made it.
      def model_input? = @node.layer.is_a?(Layers::InputLayer)

      # The name of the layer that makes it.
      def name = @node.layer.name

      # Wires in an Add layer, or a Rescaling for a number.
      def +(other) = other.is_a?(Numeric) ? rescaled(1, other) : merged(Layers::Add, other)

      # Wires in a Subtract layer, or a Rescaling for a number.
      def -(other) = other.is_a?(Numeric) ? rescaled(1, -other) : merged(Layers::Subtract, other)

      # Wires in a Multiply layer, or a Rescaling for a number.
      def *(other) = other.is_a?(Numeric) ? rescaled(other, 0) : merged(Layers::Multiply, other)

      # Its name, shape and dtype.
      def inspect = "#<#{self.class} #{name.inspect} shape=#{shape.inspect} dtype=#{dtype.inspect}>"

      private

      def rescaled(scale, offset) = Layers::Rescaling.new(scale, offset).call(self)
      def merged(merge, other) = merge.new.call([self, other])
    end
  end
end
