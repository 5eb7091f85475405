# frozen_string_literal: true

require_relative "../graph_proto"
require_relative "annotations"
require_relative "calls"
require_relative "counted_loops"

module TensorFlow
  module Formats
    class Export
      # The functions of an export, with all that they call. They would run as they were traced, but
      # Python also infers their shapes and differentiates them, for which it needs some changes.
      class Library
        def initialize(definitions)
          @library = GraphProto.decode(:FunctionDefLibrary, serialize(definitions))
          functions = @library[:function].to_h { |own| [own[:signature][:name], own] }
          # This comes first, while each node still stands for one operation of its trace.
          Annotations.add(functions, definitions.map { |definition| definition.trace.builder })
          functions.each_value do |function|
            Calls.partition(function, functions)
            CountedLoops.rewrite(function)
          end
        end

        # The serialised graph, with this in place of its own library.
        def put_into(graph_def)
          library = GraphProto.encode(:FunctionDefLibrary, @library)
          GraphProto.encode(:GraphDef, GraphProto.decode(:GraphDef, graph_def).merge(library:))
        end

        private

        # A graph has only the functions that it calls, and the flat one does not call all.
        def serialize(definitions)
          graph = Graph.new
          graph.as_default do
            definitions.each do |definition|
              inputs = definition.inputs.map { |tensor| stand_in(tensor) }
              definition.add_call(inputs) { |_capture, tensor| stand_in(tensor) }
            end
          end
          GraphProto.decode(:GraphDef, graph.builder.nodes_as_graph_def).fetch(:library, "")
        end

        def stand_in(tensor) = Tf.placeholder(tensor.dtype, tensor.shape)
      end
    end
  end
end
