# frozen_string_literal: true

module TensorFlow
  module Serving
    # How a signature's tensors meet its function. In the graph of a TensorFlow 2 SavedModel, a
    # signature is one node that calls the function on placeholders, and then on what it captures.
    class SignatureCall
      class << self
        # One for each of the plans of SignatureDefs, or nil if the graph is built in another way.
        def all(plans, graph_def, objects)
          nodes = Native.decode_proto(:GraphDefOutline, graph_def)[:node].to_h { [_1[:name], _1] }
          calls = plans.to_h do |signature, (feeds, fetches)|
            function = objects.signatures[signature.name]&.then { objects.function_names(_1).first }
            [signature, function && find(function, nodes, feeds, fetches)]
          end
          calls if calls.values.all?
        end

        private

        def find(function, nodes, feeds, fetches)
          callers, outputs = fetches.map { |name| name.split(":").values_at(0, 1) }.transpose
          node = nodes[callers.first] if callers&.uniq&.one?
          return unless node && (node[:op] in "PartitionedCall" | "StatefulPartitionedCall")

          inputs = node[:input].first(feeds.size).map { |name| feeds.index("#{name}:0") }
          new(function, inputs, outputs.map(&:to_i)) if inputs.all? && inputs.size == feeds.size
        end
      end

      attr_reader :function_name

      # For each of the function's inputs, its place among the signature's; and for each of the
      # signature's outputs, its place among the function's.
      def initialize(function_name, input_places, output_places)
        @function_name = function_name
        @input_places = input_places
        @output_places = output_places
      end

      def run(function, tensors)
        function.invoke(tensors.values_at(*@input_places)).values_at(*@output_places)
      end
    end
  end
end
