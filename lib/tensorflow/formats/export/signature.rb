# frozen_string_literal: true

require_relative "definition"

module TensorFlow
  module Formats
    class Export
      # One function of an export. As a signature it takes and gives tensors by name. As an endpoint
      # it takes and gives what its block does.
      class Signature
        include Dispatch::Support

        Composite = Dispatch::Structure::Composite
        # Python refuses these as the names of parameters.
        RESERVED = %w[
          False None True and as assert async await break class continue def del elif else except
          finally for from global if import in is lambda nonlocal not or pass raise return self try
          while with yield
        ].freeze

        # `inputs` and `outputs` have the trace's tensors by name. An output may be ragged or
        # sparse. Such an input is there as its components.
        attr_reader :key, :function, :inputs, :outputs, :definition

        def initialize(key, function)
          @key = key
          @function = function
          concrete, names = with_input_names(function)
          @trace = concrete.exported_trace
          @inputs = names.zip(@trace.placeholders).to_h
          invalid!("#{key} has two inputs of one name: #{names}") unless @inputs.size == names.size
          @names = {}.compare_by_identity
          @inputs.each { |name, input| @names[input] = name }
          @outputs = named(@trace.structure)
          @definition = define(keywords: by_parameter(@inputs), result: @outputs)
        end

        # The Definition that Python calls as a method of the loaded object.
        def endpoint
          @endpoint ||= begin
            pairs = arguments.map.with_index { |x, place| [name_of(x) || "args_#{place}", x] }
            define(arguments: by_parameter(pairs))
          end
        end

        private

        def define(**parts) = Definition.new(@trace, names: @names, **parts)

        # A concrete function, and the names of its inputs.
        def with_input_names(function)
          if function.is_a?(ConcreteFunction)
            [function, function.input_specs.each_index.map { |index| "input_#{index}" }]
          elsif function.is_a?(Function) && function.input_names
            [function.concrete_function, function.input_names]
          else
            invalid!("signature #{key} must be a Tf.function with an input_signature, " \
                     "or a concrete function")
          end
        end

        # A concrete function takes its tensors flat.
        def arguments
          return @trace.placeholders if @function.is_a?(ConcreteFunction)

          Dispatch::Structure.pack(@function.input_signature, @trace.placeholders)
        end

        # nil for an Array, a Hash or a Struct.
        def name_of(argument)
          @names[argument.is_a?(Composite) ? argument.components.first : argument]
        end

        # The values of the pairs, under names that Python's parameters can have.
        def by_parameter(pairs)
          pairs.each_with_object({}) do |(name, value), found|
            parameter = name.dup.force_encoding(Encoding::UTF_8).scrub.gsub(/[^[:alnum:]]/, "_")
            parameter = "arg_#{parameter}" unless parameter.match?(/\A[[:alpha:]]/)
            parameter += "_" while found.key?(parameter) || RESERVED.include?(parameter)
            found[parameter] = value
          end
        end

        def named(result)
          has_keys = Dispatch::Structure.container?(result) && !(result in Array | Composite)
          outputs = has_keys ? by_key(result) : numbered(result)
          return outputs if outputs.any? && outputs.each_value.all? { _1 in Tensor | Composite }

          invalid!("a signature gives tensors, in a flat Hash or Array")
        end

        def by_key(result) = Dispatch::Structure.entries(result).to_h.transform_keys(&:to_s)

        def numbered(result)
          tensors = Dispatch::Composites.flatten(result)
          tensors.each_with_index.to_h { |tensor, index| ["output_#{index}", tensor] }
        end
      end
    end
  end
end
