# frozen_string_literal: true

module TensorFlow
  module Formats
    class Export
      # In a FunctionDef, a node's result goes by "node:output:index".
      module References
        # `changes` has a callable for some nodes' names. That gets the name of an output and an
        # index within it, and gives the result's new index within "output".
        def self.renumber(function, changes)
          return if changes.empty?

          change = lambda do |reference|
            node, output, index = reference.split(":")
            next reference unless output && changes.key?(node)

            "#{node}:output:#{changes[node].call(output, index.to_i)}"
          end
          function[:node_def].each { |node| node[:input].map!(&change) }
          function[:ret].transform_values!(&change)
        end
      end
    end
  end
end
