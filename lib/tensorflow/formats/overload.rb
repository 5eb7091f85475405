# frozen_string_literal: true

require_relative "argument_fit"
require_relative "parameters"

module TensorFlow
  module Formats
    # One way to call a saved function: a concrete function, with the structures around its tensors.
    class Overload
      TypeSpec = StructuredValue::TypeSpec

      # The name of the concrete function.
      attr_reader :function_name

      # `expected` has what each parameter was traced with, in the order of the flat tensors.
      def initialize(function_name, parameters, expected, results)
        @function_name = function_name
        @parameters = parameters
        @expected = expected
        @results = results
        @input_specs = Dispatch::Structure.flatten(expected)
      end

      # The converted arguments by parameter. `fit` is an ArgumentFit.
      def accept(arguments, keywords, fit)
        arguments, keywords = gather_hash(keywords) if arguments.empty?
        named = keywords.transform_keys { |key| parameter_for(key.to_s) }
        raise InvalidArgumentError, "a keyword is given twice" if named.size < keywords.size

        fit.arguments(@expected, @parameters.bind(arguments, named))
      end

      # The same for a value that is to be the first argument.
      def accept_first(value, fit) = fit.fit(@expected.values.first, value, "the input")

      # Runs the ImportedFunction on what `accept` gave.
      def run(function, accepted)
        values = Dispatch::Structure.flatten_like(@expected, accepted)
        inputs = @input_specs.zip(values).flat_map { |spec, value| tensors_of(spec, value) }
        outputs = function.invoke(inputs).dup
        Dispatch::Structure.map(@results) { |spec| take(spec, outputs) }
      end

      def to_s
        list = @expected.map { |key, value| [(key if key.is_a?(String)), describe(value)] }
        "(#{list.map { |pair| pair.compact.join(": ") }.join(", ")}) -> #{describe(@results)}"
      end

      private

      # Ruby passes a Hash without braces as keywords.
      def gather_hash(keywords)
        name, wanted = @expected.first
        own, others = keywords.partition { |key, _| @expected.key?(key.to_s) }.map(&:to_h)
        by_name = own.any? { |key, _| key.to_s == name }
        wanted.is_a?(Hash) && others.any? && !by_name ? [[others], own] : [[], keywords]
      end

      # TensorFlow has turned keywords into identifiers since 2.11.
      def parameter_for(keyword)
        return keyword if @expected.key?(keyword)

        identifier = keyword.gsub(/[^[:alnum:]]/, "_").sub(/\A(?![[:alpha:]])/, "arg_")
        @expected.key?(identifier) ? identifier : keyword
      end

      def tensors_of(spec, value)
        case spec
        when TensorSpec then [with_shape(spec, value)]
        when TypeSpec then spec.tensors_of(value)
        else []
        end
      end

      def take(spec, outputs)
        case spec
        when TensorSpec then with_shape(spec, outputs.shift || too_few_results!)
        when TypeSpec then spec.unsupported!
        else spec
        end
      end

      def too_few_results!
        raise DataLossError, "the function #{@function_name} has fewer results than it declares"
      end

      # A trace may know less of a shape than the function does.
      def with_shape(spec, tensor)
        return tensor unless tensor.is_a?(SymbolicTensor)

        shown = Dispatch::Shapes.common(spec.shape, tensor.shape) == spec.shape
        shown ? tensor : Dispatch::Shapes.enforce(spec.shape, tensor)
      end

      def describe(value)
        case value
        when Array then "[#{value.map { |item| describe(item) }.join(", ")}]"
        when Hash then "{#{value.map { |key, item| "#{key}: #{describe(item)}" }.join(", ")}}"
        when TensorSpec, Tf::RaggedTensorSpec, Tf::SparseTensorSpec
          Dispatch::Composites.describe(value)
        when TypeSpec then value.to_s
        else value.inspect
        end
      end
    end
  end
end
