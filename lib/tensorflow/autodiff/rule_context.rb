# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # What `self` is inside a gradient rule.
    class RuleContext
      include Dispatch::Support

      def initialize(operation)
        @operation = operation
      end

      # Sums a gradient over the axes along which x was broadcast.
      def unbroadcast(gradient, x)
        shape = x.shape
        full = gradient.shape
        if Dispatch::Shapes.known?(shape) && Dispatch::Shapes.known?(full)
          return full == shape ? gradient : sum_to(gradient, full, shape)
        end

        axes, = op(:BroadcastGradientArgs, shape_of(x), shape_of(gradient))
        reshape_like(op(:Sum, gradient, axes), x)
      end

      private

      # The op's first result, and all of its results.
      def out = @operation.outputs.first
      def outs = @operation.outputs

      # One attr of the op, and a Hash of several.
      def attr(name) = @operation[name]
      def attrs(*names) = names.to_h { |name| [name, @operation[name]] }

      def conj(x) = complex?(x) ? op(:Conj, x) : x
      def reshape_like(gradient, x) = op(:Reshape, gradient, shape_of(x))

      # The gradients of all results, with zeros in place of nil.
      def or_zeros(gradients)
        gradients.zip(outs).map { |gradient, output| gradient || Backprop.zeros_for(output) }
      end

      def no_gradient!(what)
        raise UnimplementedError, "no gradient is defined for #{what} of op #{@operation.type}"
      end

      def sum_to(gradient, full, shape)
        added = full.size - shape.size
        axes = Dispatch::Shapes.axes(added)
        return op(:Sum, gradient, axes) if full.drop(added) == shape

        stretched = (added...full.size).reject { |axis| shape[axis - added] == full[axis] }
        op(:Reshape, op(:Sum, gradient, axes + stretched), shape)
      end
    end
  end
end
