# frozen_string_literal: true

require_relative "../functions/tensor_list"
require_relative "rule_context"

module TensorFlow
  module Autodiff
    # The one table of gradients. The files in rules/ fill it.
    #
    # A rule is a block that gets the gradient of the op's result, `g`, and then the op's inputs. It
    # returns a gradient for each input: a tensor, nil for none, or a lambda that runs only if that
    # gradient is wanted. RuleContext has the methods that it may call.
    module Rules
      # One entry of the table.
      Rule = Struct.new(:body, :broadcasts, :several) do
        def call(operation, gradients, wanted)
          context = RuleContext.new(operation)
          inputs = operation.inputs
          results = context.instance_exec(several ? gradients : gradients.first, *inputs, &body)
          results = [results] unless results.is_a?(Array)
          return results unless broadcasts || results.any?(Proc)

          index = -1
          results.map do |result|
            next unless wanted[index += 1]

            result = result.call if result.is_a?(Proc)
            broadcasts && result ? context.unbroadcast(result, inputs[index]) : result
          end
        end
      end

      # The rule of an op whose results are its inputs. Each read of a variable is one.
      PASS_ON = ->(_operation, gradients, _wanted) { gradients }

      @rules = {}

      class << self
        def fetch(type)
          @rules.fetch(type) do
            raise UnimplementedError,
                  "no gradient is defined for op #{type}; see Tf.custom_gradient"
          end
        end

        def types = @rules.keys

        private

        # With `broadcasts:`, each result is summed back to the shape of its input. With `several:`,
        # the block gets an Array with the gradient of each output, or nil where one has none.
        def rule(*types, broadcasts: false, several: false, &body)
          types.each { |type| @rules[type] = Rule.new(body, broadcasts, several) }
        end

        def pass_on(*types) = types.each { |type| @rules[type] = PASS_ON }

        # Defines methods for the rules to call.
        def helpers(&) = RuleContext.class_eval(&)
      end

      Dir.glob("rules/*.rb", base: __dir__).each { |file| require_relative file }
    end
  end
end
