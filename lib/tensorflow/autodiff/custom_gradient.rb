# frozen_string_literal: true

require_relative "backprop"

module TensorFlow
  module Autodiff
    # One call of a `Tf.custom_gradient` block. Its results leave through an IdentityN that also takes the
    # arguments and variables, and that carries the user's gradient as its rule.
    class CustomGradient
      include Dispatch::Support

      def initialize(arguments)
        @arguments = arguments.map { _1.is_a?(Variable) || _1.is_a?(Numeric) ? tensor(_1) : _1 }
        @inputs = Dispatch::Structure.flatten(@arguments).grep(Tensor)
        @variables = {}.compare_by_identity
      end

      def call(keywords, body)
        returned = Dispatch::Scope.with(tapes: [*Dispatch::Scope.current.tapes, self]) { body.call(*@arguments, **keywords) }
        result, @gradient = returned
        unless returned.is_a?(Array) && returned.size == 2 && @gradient.respond_to?(:call)
          invalid!("a custom_gradient block returns [result, a lambda from the result's gradient to the arguments']")
        end
        outputs = Dispatch::Structure.flatten(result).map { |output| tensor(output) }
        @count = outputs.size
        call = bind_op(:IdentityN, outputs + @inputs + @variables.keys)
        Dispatch::Structure.pack(result, Dispatch::Scope.current.perform(call, Operation.hints(rule: method(:differentiate))).outputs)
      end

      # It sits among the tapes only to learn which variables the block reads.
      def record(_operation) = nil

      def use_variable(variable, handle)
        @variables[handle] = variable if variable.trainable? && DIFFERENTIABLE.key?(variable.dtype)
      end

      private

      def differentiate(operation, gradients, _wanted)
        upstream = gradients.first(@count).zip(operation.outputs).map do |gradient, output|
          gradient || Tf.zeros_like(output)
        end
        own, of_variables = @variables.empty? ? [@gradient.call(*upstream), []] : with_variables(upstream)
        ([nil] * @count) + checked(own, @inputs) + checked(of_variables, @variables.values)
      end

      def with_variables(upstream)
        callable = @gradient.respond_to?(:parameters) ? @gradient : @gradient.method(:call)
        takes_variables = callable.parameters.any? do |kind, name|
          kind == :keyrest || (name == :variables && kind.start_with?("key"))
        end
        unless takes_variables
          invalid!("the block reads variables (#{@variables.values.map(&:name).join(", ")}), so its gradient must " \
                   "take variables: and return [argument gradients, variable gradients]")
        end
        @gradient.call(*upstream, variables: @variables.values)
      end

      def checked(gradients, sources)
        gradients = Dispatch::Structure.flatten(gradients)
        unless gradients.size == sources.size
          invalid!("the custom gradient gave #{gradients.size} values for #{sources.size} inputs")
        end
        gradients.zip(sources).map do |gradient, source|
          gradient && tensor(gradient, source.dtype).tap { same_shape!(_1, source, "a custom gradient and its input") }
        end
      end
    end
  end
end
