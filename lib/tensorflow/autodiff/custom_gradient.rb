# frozen_string_literal: true

require_relative "backprop"

module TensorFlow
  module Autodiff
    # One call of a `Tf.custom_gradient` block.
    #
    # The block's results pass through one IdentityN op, together with its arguments and variables.
    # That op carries the user's gradient as its rule, so the gradient skips the block's own ops.
    class CustomGradient
      include Dispatch::Support

      def initialize(arguments)
        @arguments = arguments.map do |argument|
          (argument in Variable | Numeric) ? tensor(argument) : argument
        end
        @inputs = Dispatch::Structure.flatten(@arguments).grep(Tensor)
        @variables = {}.compare_by_identity
      end

      def call(keywords, body)
        result, @gradient = run_block(keywords, body)
        outputs = Dispatch::Structure.flatten(result).map { |output| tensor(output) }
        @output_count = outputs.size

        identity = bind_op(:IdentityN, outputs + @inputs + @variables.keys)
        hints = Operation.hints(rule: method(:differentiate))
        Dispatch::Structure.pack(result, Dispatch::Scope.current.perform(identity, hints).outputs)
      end

      # It sits among the tapes only to learn which variables the block reads.
      def record(_operation) = nil
      def ledger = nil
      def tracks?(_tensor) = false

      def use_variable(variable, handle)
        @variables[handle] = variable if variable.trainable? && DIFFERENTIABLE.key?(variable.dtype)
      end

      private

      def run_block(keywords, body)
        tapes = [*Dispatch::Scope.current.tapes, self]
        returned = Dispatch::Scope.with(tapes:) { body.call(*@arguments, **keywords) }
        pair = returned.is_a?(Array) && returned.size == 2
        return returned if pair && returned.last.respond_to?(:call)

        invalid!("a custom_gradient block returns " \
                 "[result, a lambda from the result's gradient to the arguments']")
      end

      def differentiate(operation, gradients, _wanted)
        upstream = gradients.first(@output_count).zip(operation.outputs).map do |gradient, output|
          gradient || Tf.zeros_like(output)
        end
        of_inputs, of_variables = call_gradient(upstream)
        of_inputs = with_nil_for_structs(Dispatch::Structure.flatten(of_inputs))
        of_outputs = [nil] * @output_count
        of_outputs + checked(of_inputs, @inputs) + checked(of_variables, @variables.values)
      end

      # A Struct may only carry settings, so the gradient may leave out the tensors in Structs.
      def with_nil_for_structs(gradients)
        in_struct = []
        Dispatch::Structure.map_outside_records(@arguments) do |item|
          tensors = Dispatch::Structure.flatten(item).grep(Tensor)
          in_struct.concat([Dispatch::Structure.container?(item)] * tensors.size)
        end
        return gradients unless gradients.size == in_struct.count(false)

        remaining = gradients.dup
        in_struct.map { |left_out| remaining.shift unless left_out }
      end

      def call_gradient(upstream)
        return [@gradient.call(*upstream), []] if @variables.empty?
        return @gradient.call(*upstream, variables: @variables.values) if takes_variables?

        names = @variables.values.map(&:name).join(", ")
        invalid!("the block reads variables (#{names}), so its gradient must " \
                 "take variables: and return [argument gradients, variable gradients]")
      end

      def takes_variables?
        callable = @gradient.respond_to?(:parameters) ? @gradient : @gradient.method(:call)
        callable.parameters.any? do |parameter|
          parameter in [:keyrest, *] | [:key | :keyreq, :variables]
        end
      end

      def checked(gradients, sources)
        gradients = Dispatch::Structure.flatten(gradients)
        unless gradients.size == sources.size
          invalid!("the custom gradient gave #{gradients.size} values for #{sources.size} inputs")
        end
        gradients.zip(sources).map do |gradient, source|
          next unless gradient

          converted = tensor(gradient, source.dtype)
          same_shape!(converted, source, "a custom gradient and its input")
          converted
        end
      end
    end
  end
end
