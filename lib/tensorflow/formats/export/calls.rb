# frozen_string_literal: true

require_relative "../graph_proto"
require_relative "references"

module TensorFlow
  module Formats
    class Export
      # A trace calls a function by its name, as if that were an op. Python differentiates such a
      # node with TensorFlow's few C++ gradients, and a PartitionedCall with all of its own.
      module Calls
        class << self
          # `functions` has all FunctionDefs by name.
          def partition(function, functions)
            calls = function[:node_def].select { |node| functions.key?(node[:op]) }
            changes = calls.to_h do |node|
              callee = functions[node[:op]][:signature]
              partition_node(node, callee)
              outputs = callee[:output_arg].map { |argument| argument[:name] }
              [node[:name], ->(output, _index) { outputs.index(output) }]
            end
            References.renumber(function, changes)
          end

          private

          def partition_node(node, callee)
            node[:op] = callee[:is_stateful] ? "StatefulPartitionedCall" : "PartitionedCall"
            node[:attr].merge!("f" => GraphProto.attr_value(func: callee.slice(:name)),
                               "Tin" => dtypes(callee[:input_arg]),
                               "Tout" => dtypes(callee[:output_arg]))
          end

          def dtypes(arguments) = GraphProto.attr_value(list: {type: arguments.map { _1[:type] }})
        end
      end
    end
  end
end
