# frozen_string_literal: true

require_relative "../structured_writer"

module TensorFlow
  module Formats
    class Export
      # A trace as one concrete function of a SavedModel. It takes and gives its tensors in the
      # order in which Python flattens their structures.
      class Definition
        include Dispatch::Support

        Tuple = StructuredWriter::Tuple

        # `inputs` and `outputs` are the trace's own tensors. For each tensor that it takes after
        # its inputs, `captures` has a Variable, a Dispatch::TableHandle or a constant.
        attr_reader :trace, :inputs, :outputs, :captures

        # `arguments` and `keywords` hold the trace's placeholders by their parameters' names, and
        # `names` has a name for each placeholder.
        def initialize(trace, arguments: {}, keywords: {}, result: trace.structure, names: {})
          @trace = trace
          @arguments = arguments.transform_values { |argument| as_in_python(argument) }
          @keywords = as_in_python(keywords)
          @result = as_in_python(result)
          @names = names
          @inputs = Dispatch::Structure.flatten([@arguments, @keywords])
          @outputs = Dispatch::Structure.flatten(@result)
          @captures = find_captures(trace.builder)
          @native = trace.builder.to_function(@inputs, trace.builder.captured, @outputs)
        end

        def name = @native.name

        # Adds a call to the graph in force, and gives its Operation. The block gets each capture
        # but the variables, and its tensor. It gives what stands for that in the graph.
        def add_call(inputs)
          captured = @captures.zip(@trace.builder.captured).map do |capture, tensor|
            capture.is_a?(Variable) ? capture.handle : yield(capture, tensor)
          end
          tensors = inputs + captured
          call = bind_op(:StatefulPartitionedCall, tensors, f: @native, Tout: @outputs.map(&:dtype))
          Dispatch::Scope.current.perform(call, Operation.hints(shapes: @outputs.map(&:shape)))
        end

        # The fields of its SavedConcreteFunction. The block gives a capture's id.
        def concrete_function(&)
          given = Tuple.new([argument_specs, specs(@keywords)])
          {bound_inputs: @captures.map(&),
           canonicalized_input_signature: StructuredWriter.encode(given),
           output_signature: StructuredWriter.encode(specs(@result))}
        end

        # The fields of its SavedObject, as a `tf.function`.
        def as_function
          {function: {concrete_functions: [name], function_spec: function_spec(argument_specs)}}
        end

        # The same as a signature, which takes keywords, or its only input by position.
        def as_signature
          {bare_concrete_function: {
            concrete_function_name: name, argument_keywords: @inputs.map { |input| @names[input] },
            allowed_positional_arguments: @inputs.one? ? 1 : 0, function_spec: function_spec(nil)
          }}
        end

        private

        # With nothing but Arrays, composites, and Hashes whose keys are sorted Strings.
        def as_in_python(value)
          return value unless Dispatch::Structure.container?(value)
          return value if Dispatch::Composites.composite?(value)
          return value.map { |item| as_in_python(item) } if value.is_a?(Array)

          pairs = Dispatch::Structure.entries(value)
          Dispatch::Structure.sorted_hash(pairs.to_h { |key, item| [key.to_s, as_in_python(item)] })
        end

        def find_captures(builder)
          variables = {}.compare_by_identity
          builder.variables.each { |variable| variables[variable.handle] = variable }
          builder.captured.map do |tensor|
            next tensor unless tensor.dtype == :resource

            variables[tensor] || Dispatch::TableHandle.of(tensor) || refuse_resource
          end
        end

        def refuse_resource
          raise UnimplementedError, "of resources, an export takes only variables and lookup tables"
        end

        def argument_specs = Tuple.new(specs(@arguments.values))

        def specs(structure)
          Dispatch::Composites.map(structure) do |x|
            x.is_a?(Tensor) ? TensorSpec.from_tensor(x, name: @names[x]) : x.type_spec
          end
        end

        # The parameters go as Python's `inspect.getfullargspec` gives them.
        def function_spec(input_signature)
          parameters = {"args" => @arguments.keys, "varargs" => nil, "varkw" => nil,
                        "defaults" => nil, "kwonlyargs" => @keywords.keys, "kwonlydefaults" => nil,
                        "annotations" => {}}
          described = StructuredWriter::NamedTuple.new("FullArgSpec", parameters)
          {fullargspec: StructuredWriter.encode(described),
           input_signature: StructuredWriter.encode(input_signature)}
        end
      end
    end
  end
end
