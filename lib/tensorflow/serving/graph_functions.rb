# frozen_string_literal: true

module TensorFlow
  module Serving
    # The signatures of a flat graph as functions in the gem's own context. There they share its
    # threads, can be interrupted, and go on working in a forked child.
    class GraphFunctions
      include Dispatch::Support

      # `captured` are the variables and the tensors that it takes after the signature's inputs.
      Cut = Struct.new(:name, :captured, :program, :function, :hints)
      LOOP_OPS = %w[LoopCond StatelessWhile While].freeze

      class << self
        # Gives nil for a graph that needs a session. `tensor_names` are as for SessionEngine.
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
          cuts = functions.map { |name, places| Cut.new(name, held.values_at(*places)) }
          new(Native::FunctionLibrary.new(library), tensor_names.keys.zip(cuts).to_h)
        end
      end

      def initialize(library, cuts)
        @cuts = cuts.compare_by_identity
        cuts.each_value do |cut|
          # oneDNN gains most from the fusing that only TensorFlow's own run of a function does.
          cut.program = library.program(cut.name) unless Dispatch::Runtime.onednn?
          import(library, cut) unless cut.program
        end
      end

      # Takes and gives an Array of tensors. No tape, trace or device sees the call.
      def run(signature, tensors)
        cut = @cuts.fetch(signature)
        inputs = tensors + cut.captured
        cut.program ? cut.program.run(inputs) : call(cut, inputs)
      end

      private

      # TensorFlow can stop a function only in a loop, and being ready to costs each call a thread.
      def import(library, cut)
        cut.function = library.function(cut.name)
        cut.hints = Operation.hints(endless: library.op_types([cut.name]).intersect?(LOOP_OPS))
      end

      def call(cut, inputs)
        Dispatch::Scope.eagerly do
          Dispatch::Scope.current.perform(bind_op(cut.function, *inputs), cut.hints).outputs
        end
      end
    end
  end
end
