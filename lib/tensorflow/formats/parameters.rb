# frozen_string_literal: true

require_relative "structured_value"

module TensorFlow
  module Formats
    # The parameters of a saved Python function. Releases of TensorFlow differ in which arguments
    # they store by position, by name or not at all, so both sides of a comparison are bound here.
    class Parameters
      # From the fields of a FunctionSpec.
      def self.read(function_spec)
        argspec = StructuredValue.read(function_spec[:fullargspec])
        names, last_values = argspec.values_at("args", "defaults").map(&:to_a)
        defaults = names.last(last_values.size).zip(last_values).to_h
        names = names.drop(1) if function_spec[:is_method] || names.first == "self"
        new(names, defaults.merge(argspec["kwonlydefaults"] || {}))
      end

      # `names` are those of the parameters that may go by position.
      def initialize(names, defaults = {})
        @names = names
        @defaults = defaults
      end

      def with_defaults(more) = Parameters.new(@names, @defaults.merge(more))

      # The arguments by name in the order given, and then the defaults. One that is beyond the
      # named parameters has its position as its key.
      def bind(arguments, keywords)
        bound = arguments.each_with_index.to_h { |value, index| [@names[index] || index, value] }
        keywords.each do |name, value|
          raise InvalidArgumentError, "#{name} is given twice" if bound.key?(name)

          bound[name] = value
        end
        bound.merge(@defaults) { |_name, given, _default| given }
      end
    end
  end
end
