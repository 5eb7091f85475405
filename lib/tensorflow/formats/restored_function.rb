# frozen_string_literal: true

require_relative "composite_specs"
require_relative "overload"

module TensorFlow
  module Formats
    # A function of a RestoredModel, which takes and gives structures as it did in Python. It has a
    # concrete function for each kind of call that was traced, and runs the first that fits.
    class RestoredFunction
      # A trace for a plain value wins over one for which that would have to become a tensor.
      FITS = %i[none kept all].map { |converts| ArgumentFit.new(converts) }.freeze

      attr_reader :name

      # `id` is that of a function or of a bare concrete function.
      def initialize(model, name, id)
        @model = model
        @name = name
        @node = model.objects[id]
        @function_names = model.objects.function_names(id)
      end

      def call(arguments, keywords)
        overload, accepted = first_fit { |own, fit| own.accept(arguments, keywords, fit) }
        refuse(arguments, keywords) unless overload
        overload.run(@model.function(overload.function_name), accepted)
      end

      # The value as the tensors of a first argument, or nil if it fits none.
      def first_argument(value) = first_fit { |own, fit| own.accept_first(value, fit) }&.last

      # The variables that any of its traces uses, in their order.
      def variables
        ids = @function_names.flat_map { |own| @model.objects.concrete(own)[:bound_inputs] }
        ids.uniq.map { |id| @model.value(id) }.grep(Variable)
      end

      def several_traces? = @function_names.size > 1

      # A line for each way to call it. One odd function must not keep a model from being shown.
      def lines
        listed.map { |overload| "#{@name}#{overload}" }
      rescue Error => e
        ["#{@name} cannot be called: #{e.message}"]
      end

      private

      def first_fit
        (overloads.one? ? FITS.last(1) : FITS).product(overloads).each do |fit, overload|
          return [overload, yield(overload, fit)]
        rescue InvalidArgumentError
          next
        end
        nil
      end

      def refuse(arguments, keywords)
        reasons = listed.map do |overload|
          overload.accept(arguments, keywords, FITS.last)
        rescue InvalidArgumentError => e
          "\n  #{@name}#{overload}\n    #{e.message}"
        end
        raise InvalidArgumentError, "the arguments do not fit #{@name}, which takes:#{reasons.join}"
      end

      def listed = overloads.uniq(&:function_name).uniq(&:to_s)

      # Few of a model's functions are ever called, so they are read only now.
      def overloads
        @overloads ||= @node[:function] ? traces : bare_overloads(@node[:bare_concrete_function])
      rescue ArgumentError, NoMethodError, TypeError
        @model.objects.damaged!("the parameters of #{@name} are not as Python writes them")
      end

      def traces
        parameters = Parameters.read(@node.dig(:function, :function_spec))
        @function_names.map do |function|
          inputs, results = signature_of(function)
          Overload.new(function, parameters, parameters.bind(*inputs), results)
        end
      end

      # It takes its structured arguments where those were saved, and always its flat tensors.
      def bare_overloads(bare)
        inputs, results = signature_of(@function_names.first)
        structured = bare[:function_spec] && inputs && structured_overload(bare, inputs, results)
        found = [structured, flat_overload(bare, inputs, results)].compact
        found.any? ? found : raise(UnimplementedError, "#{@name} does not say what it takes")
      end

      # The plain values that it was traced with may be left out.
      def structured_overload(bare, inputs, results)
        parameters = Parameters.read(bare[:function_spec])
        expected = parameters.bind(*inputs)
        plain = expected.select do |_, value|
          Dispatch::Structure.flatten(value).none? { _1 in TensorSpec | StructuredValue::TypeSpec }
        end
        Overload.new(@function_names.first, parameters.with_defaults(plain), expected, results)
      end

      # A tensor without a keyword goes only by position.
      def flat_overload(bare, inputs, results)
        names, positional = bare.values_at(:argument_keywords, :allowed_positional_arguments)
        specs = inputs ? tensor_specs(inputs) : unshaped_specs([names.size, positional].max)
        return unless names.empty? || names.size == specs.size

        expected = specs.each_with_index.to_h { |spec, index| [names[index] || index, spec] }
        parameters = Parameters.new(names.first(positional.clamp(0..)))
        Overload.new(@function_names.first, parameters, expected, results)
      end

      def tensor_specs(structure) = Dispatch::Structure.flatten(structure).grep(TensorSpec)

      # For a function that was cut out of a TensorFlow 1 graph.
      def unshaped_specs(count)
        dtypes = @model.objects.library.body(@function_names.first)[:dtypes]
        dtypes.first(count).map { |dtype| TensorSpec.new(nil, dtype) }
      end

      def signature_of(function)
        saved = @model.objects.concrete(function)
        fields = saved.values_at(:canonicalized_input_signature, :output_signature)
        Dispatch::Structure.map(fields.map { |bytes| StructuredValue.read(bytes) }) do |leaf|
          (CompositeSpecs.from(leaf) if leaf.is_a?(StructuredValue::TypeSpec)) || leaf
        end
      end
    end
  end
end
