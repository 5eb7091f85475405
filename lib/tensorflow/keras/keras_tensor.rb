# frozen_string_literal: true

module TensorFlow
  module Keras
    # A layer's future output while a functional model is being wired. It has a shape and a dtype,
    # and no value. Its operators and `[]` wire in a layer or one of Ops.
    #
    # @example
    #   input = Tf::Keras::Input([3])
    #   Tf::Keras::Layers::Dense.new(2).call(input).shape # => [nil, 2]
    #   ((1 - input[true, 1..]) / 2).shape # => [nil, 2]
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

      # Wires in an Add layer, a Rescaling for a number, or `Ops.add` for a lower rank.
      def +(other)
        other.is_a?(Numeric) ? rescaled(1, other) : merged(Layers::Add, :add, other)
      end

      # Wires in a Subtract layer, a Rescaling for a number, or `Ops.subtract` for a lower rank.
      def -(other)
        other.is_a?(Numeric) ? rescaled(1, -other) : merged(Layers::Subtract, :subtract, other)
      end

      # Wires in a Multiply layer, a Rescaling for a number, or `Ops.multiply` for a lower rank.
      def *(other)
        other.is_a?(Numeric) ? rescaled(other, 0) : merged(Layers::Multiply, :multiply, other)
      end

      # Wires in `Ops.true_divide`, so integers give floats.
      def /(other) = Ops.true_divide(self, other)

      # Wires in `Ops.mod`.
      def %(other) = Ops.mod(self, other)

      # Wires in `Ops.power`.
      def **(other) = Ops.power(self, other)

      # Wires in `Ops.less`.
      def <(other) = Ops.less(self, other)

      # Wires in `Ops.less_equal`.
      def <=(other) = Ops.less_equal(self, other)

      # Wires in `Ops.greater`.
      def >(other) = Ops.greater(self, other)

      # Wires in `Ops.greater_equal`.
      def >=(other) = Ops.greater_equal(self, other)

      # Wires in `Ops.equal`.
      def eq(other) = Ops.equal(self, other)

      # Wires in `Ops.not_equal`.
      def ne(other) = Ops.not_equal(self, other)

      # Wires in `Ops.logical_and`.
      def &(other) = Ops.logical_and(self, other)

      # Wires in `Ops.logical_or`.
      def |(other) = Ops.logical_or(self, other)

      # Wires in `Ops.logical_xor`.
      def ^(other) = Ops.logical_xor(self, other)

      # Wires in `Ops.logical_not`.
      def ~ = Ops.logical_not(self)

      # Wires in `Ops.negative`.
      def -@ = Ops.negative(self)

      # Wires in `Ops.get_item`. Each index is an Integer, a Range with or without a step, `true`
      # for a whole axis, nil for a new one, or `:ellipsis`. The first axis is the batch.
      def [](*indices) = Ops.get_item(self, indices)

      # Lets a number stand on the left of an operator, which then wires in an op.
      def coerce(number) = [Operations::LeftOperand.new(number), self]

      # Its name, shape and dtype.
      def inspect = "#<#{self.class} #{name.inspect} shape=#{shape.inspect} dtype=#{dtype.inspect}>"

      private

      def rescaled(scale, offset) = Layers::Rescaling.new(scale, offset).call(self)

      def merged(merge, function, other)
        is_peer = other.is_a?(KerasTensor) || Backend.tensor(other).num_dims == shape.size
        return merge.new.call([self, other]) if is_peer

        Ops.public_send(function, self, other)
      end
    end
  end
end
