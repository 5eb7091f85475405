# frozen_string_literal: true

require_relative "../graph_proto"

module TensorFlow
  module Formats
    class Export
      # BlockLSTMV2 has its gates in Keras's order, and BlockLSTM has the middle two swapped. Python
      # differentiates both as the latter, which is wrong for the former. So an export swaps the
      # gates in the weights and the bias, and uses BlockLSTM.
      module LSTMGates
        ORDER = [0, 2, 1, 3].freeze
        # For the weights and the bias: its place among the inputs, and the axis of its gates.
        AXES = {4 => 1, 8 => 0}.freeze

        class << self
          def reorder(function)
            function[:node_def].select { |node| node[:op] == "BlockLSTMV2" }.each do |node|
              node[:op] = "BlockLSTM"
              node[:attr]["forget_bias"] = GraphProto.attr_value(f: 0.0)
              AXES.each { |place, axis| function[:node_def].concat(swap(node, place, axis)) }
            end
          end

          private

          # Gives the new nodes.
          def swap(node, place, axis)
            name = "#{node[:name]}/swapped_#{place}"
            type = GraphProto.decode(:AttrValue, node[:attr]["T"]).slice(:type)
            count = {i: ORDER.size}
            along = "#{name}/axis:output:0"
            whole = node[:input][place]
            gates = ORDER.map { |gate| "#{name}/gates:output:#{gate}" }
            node[:input][place] = "#{name}:output:0"
            [GraphProto.integer("#{name}/axis", axis),
             GraphProto.node("#{name}/gates", "Split", [along, whole], T: type, num_split: count),
             GraphProto.node(name, "ConcatV2", [*gates, along], T: type, N: count)]
          end
        end
      end
    end
  end
end
