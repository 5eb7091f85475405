# frozen_string_literal: true

require_relative "../formats/function_runner"

module TensorFlow
  module Serving
    # The signatures of a flat graph as functions in the gem's own context. There they share its
    # threads, can be interrupted, and go on working in a forked child.
    class GraphFunctions
      # `captured` are the variables and the tensors that it takes after the signature's inputs.
      Cut = Struct.new(:runner, :captured)

      class << self
        # Gives nil for a graph that needs a session. `tensor_names` are as for FlatGraphEngine.
        #
        # The block is called if there are variables, with nodes to append to the graph and the
        # tensors to fetch. It gives their values, or nil if some have none.
        def cut(graph_def, tensor_names)
          library, functions, variables, readers = Native.cut_graph(graph_def, tensor_names.values)
          values = library && (variables.empty? ? [] : yield(readers, variables.map(&:first)))
          return unless values

          held = values.zip(variables).map do |value, (_, is_resource)|
            is_resource ? Variable.new(value, trainable: false).handle : value
          end
          library = Native::FunctionLibrary.new(library)
          cuts = functions.map do |name, places|
            Cut.new(Formats::FunctionRunner.new(library, name), held.values_at(*places))
          end
          new(tensor_names.keys.zip(cuts).to_h)
        end
      end

      def initialize(cuts) = @cuts = cuts.compare_by_identity

      # Takes and gives an Array of tensors. No tape or trace sees the call.
      def run(signature, tensors)
        cut = @cuts.fetch(signature)
        Dispatch::Scope.eagerly { cut.runner.run(tensors, cut.captured) }
      end
    end
  end
end
