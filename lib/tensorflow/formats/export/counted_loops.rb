# frozen_string_literal: true

require_relative "../graph_proto"
require_relative "references"

module TensorFlow
  module Formats
    class Export
      # Python's gradient of a While node takes the first two loop variables for a count of the
      # rounds and a limit on them, whatever they are. So each traced loop gets those two.
      module CountedLoops
        INT32 = Bundle::DTYPE_CODES[:int32]
        ARGUMENTS = %w[exported_loop_count exported_loop_limit].freeze
        NO_LIMIT = -1
        # What the two add to the front of the node's lists. Joining two messages joins their lists.
        PREFIXES = {"T" => {type: [INT32] * 2}, "output_shapes" => {shape: [{}] * 2},
                    "_output_shapes" => {shape: [{}] * 2}}.freeze

        class << self
          def rewrite(function)
            loops = function[:node_def].select { |node| traced_loop?(node) }
            loops.each { |node| function[:node_def].concat(extend_node(node)) }
            shift = ->(_output, index) { index + ARGUMENTS.size }
            References.renumber(function, loops.to_h { |node| [node[:name], shift] })

            role = Tracing::FunctionBuilder.role_of(function[:signature][:name])
            add_arguments(function) if role in :loop_test | :loop_body
            add_results(function) if role == :loop_body
          end

          private

          # The loops of a loaded model have the two already.
          def traced_loop?(node)
            return false unless node[:op] == "While"

            body = GraphProto.decode(:AttrValue, node[:attr]["body"]).dig(:func, :name)
            Tracing::FunctionBuilder.role_of(body) == :loop_body
          end

          # Gives the new nodes that it takes.
          def extend_node(node)
            PREFIXES.slice(*node[:attr].keys).each do |name, list|
              node[:attr][name] = GraphProto.attr_value(list:) + node[:attr][name]
            end
            starts = ARGUMENTS.zip([0, NO_LIMIT]).map do |name, value|
              GraphProto.integer("#{node[:name]}/#{name}", value)
            end
            node[:input].unshift(*starts.map { |start| "#{start[:name]}:output:0" })
            starts
          end

          def add_arguments(function)
            function[:signature][:input_arg].unshift(*integers(ARGUMENTS))
            function[:arg_attr].transform_keys! { |index| index + ARGUMENTS.size }
          end

          def add_results(function)
            count, limit = ARGUMENTS
            one = GraphProto.integer("#{count}/one", 1)
            sum = GraphProto.node("#{count}/sum", "AddV2", [count, "#{one[:name]}:output:0"],
                                  T: {type: INT32})
            results = {"#{count}_next" => "#{sum[:name]}:z:0", "#{limit}_next" => limit}
            function[:node_def].push(one, sum)
            function[:signature][:output_arg].unshift(*integers(results.keys))
            function[:ret].merge!(results)
          end

          def integers(names) = names.map { |name| {name:, type: INT32} }
        end
      end
    end
  end
end
