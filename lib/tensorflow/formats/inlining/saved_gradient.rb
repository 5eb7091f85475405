# frozen_string_literal: true

require_relative "../structured_value"

module TensorFlow
  module Formats
    class Inlining
      # The gradient rule of a node that names its own, as `tf.custom_gradient` makes one do.
      #
      # Python saves such a gradient as a function. That takes a gradient for each of the node's
      # outputs, and then what it captures: variables, and tensors of the functions around the node.
      class SavedGradient
        include Dispatch::Support

        def initialize(inlining, node)
          @inlining = inlining
          @objects = inlining.model.objects
          @node_name, @type = node.values_at(:name, :gradient_type)
        end

        def call(operation, gradients, _wanted)
          name = @objects.library.gradient_function(@type)
          refuse("was not saved; Python saves it with experimental_custom_gradients") unless name

          function = @objects.concrete(name)
          captured = function[:bound_inputs].map { |id| captured_value(id) }
          results = Inlining.call(@inlining.model, name, filled(operation, gradients) + captured)
          specs = Dispatch::Structure.flatten(StructuredValue.read(function[:output_signature]))
          specs.zip(operation.inputs).map { |spec, input| take(results, spec, input) }
        end

        private

        def refuse(problem)
          raise UnimplementedError, "the custom gradient of #{@node_name} in the loaded function " \
                                    "#{@inlining.name} #{problem}"
        end

        # A handle has no zeros, so it stands for itself.
        def filled(operation, gradients)
          gradients.zip(operation.outputs).map do |gradient, output|
            output.dtype == :resource ? output : gradient || op(:ZerosLike, output)
          end
        end

        # The function gives nothing for a gradient that is None.
        def take(results, spec, input)
          return if spec.nil?
          return results.shift if spec.is_a?(TensorSpec)

          refuse("gives a #{spec.kind}") unless spec.kind == "IndexedSlicesSpec"
          _shape, _dtype, _indices_dtype, dense_shape_dtype = spec.state
          rows, indices = results.shift(dense_shape_dtype ? 3 : 2)
          shape = op(input.dtype == :resource ? :VariableShape : :Shape, input)
          op(:UnsortedSegmentSum, rows, indices, shape[0])
        end

        def captured_value(id)
          captured = @objects[id][:captured_tensor]
          return @inlining.model.value(id) unless captured

          owner = owner_of(captured[:concrete_function])
          number = owner && number_of(owner, *captured[:name].split(":"))
          refuse("needs #{captured[:name]}, which the file does not have") unless number
          owner.values_at([number]).first
        end

        # A file may have several copies of a function, and then names only one of them.
        def owner_of(name)
          owner = @inlining
          owner = owner.parent until owner.nil? || owner.name == name
          owner || (@inlining if copy?(name))
        end

        def copy?(name) = @objects.library.body(name)[:nodes].any? { _1[:gradient_type] == @type }

        def number_of(owner, name, place = 0)
          number = owner.body[:dtypes].each_index.find do |own|
            node, own_place = owner.origin(own)
            node && node[:name] == name && own_place == place.to_i
          end
          number || owner.body[:argument_names].index(name)
        end
      end
    end
  end
end
