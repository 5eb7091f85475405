# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # The one table of gradients. A rule is a block that gets the result's gradient and then the op's inputs, and
    # returns a gradient for each input: a tensor, a lambda that runs only if that one is wanted, or nil.
    module Rules
      # What `self` is inside a rule.
      class Context
        include Dispatch::Support

        def initialize(operation) = @operation = operation

        private

        def out = @operation.outputs.first
        def outs = @operation.outputs
        def attr(name) = @operation[name]
        def attrs(*names) = names.to_h { |name| [name, @operation[name]] }
        def conj(x) = complex?(x) ? op(:Conj, x) : x
        def or_zeros(gradients) = gradients.zip(outs).map { |gradient, output| gradient || Backprop.zeros_for(output) }
        def reshape_like(gradient, x) = op(:Reshape, gradient, shape_of(x))

        def no_gradient!(what) = raise(UnimplementedError, "no gradient is defined for #{what} of op #{@operation.type}")

        # Sums a gradient over the axes along which x was broadcast.
        def unbroadcast(gradient, x)
          unless Dispatch::Shapes.known?(x.shape) && Dispatch::Shapes.known?(gradient.shape)
            axes, = op(:BroadcastGradientArgs, shape_of(x), shape_of(gradient))
            return reshape_like(op(:Sum, gradient, axes), x)
          end
          gradient.shape == x.shape ? gradient : sum_to(gradient, x.shape)
        end

        def sum_to(gradient, shape)
          full = gradient.shape
          added = full.size - shape.size
          summed = op(:Sum, gradient, full.each_index.select { |axis| axis < added || shape[axis - added] != full[axis] })
          summed.shape == shape ? summed : op(:Reshape, summed, shape)
        end
      end

      # With `several:`, the block gets an Array of all outputs' gradients, some of which may be nil.
      Rule = Struct.new(:body, :broadcasts, :several) do
        def call(operation, gradients, wanted)
          context = Context.new(operation)
          inputs = operation.inputs
          results = context.instance_exec(several ? gradients : gradients.first, *inputs, &body)
          (results.is_a?(Array) ? results : [results]).each_with_index.map do |result, index|
            next unless wanted[index]

            result = result.call if result.is_a?(Proc)
            broadcasts && result ? context.__send__(:unbroadcast, result, inputs[index]) : result
          end
        end
      end

      @rules = {}

      class << self
        def fetch(type)
          @rules.fetch(type) { raise UnimplementedError, "no gradient is defined for op #{type}; see Tf.custom_gradient" }
        end

        def types = @rules.keys

        private

        def rule(*types, broadcasts: false, several: false, &body)
          types.each { |type| @rules[type] = Rule.new(body, broadcasts, several) }
        end

        def helpers(&) = Context.class_eval(&)
      end

      %w[unary binary reductions shapes indexing matrices decompositions activations windows images fourier]
        .each { |file| require_relative "rules/#{file}" }
    end
  end
end
