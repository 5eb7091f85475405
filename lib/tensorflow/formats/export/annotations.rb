# frozen_string_literal: true

require_relative "../graph_proto"
require_relative "../inlining"
require_relative "../structured_writer"

module TensorFlow
  module Formats
    class Export
      # Writes into each FunctionDef what only its trace knows: the shapes of its nodes' results,
      # the variable behind each resource argument, and where a custom gradient stood.
      module Annotations
        # Nothing is registered under this name, so a gradient through such a node raises. Without
        # it, a loader would silently differentiate the block's own ops.
        UNSAVED_GRADIENT = GraphProto.attr_value(s: "UnsavedCustomGradient").freeze

        class << self
          # `functions` has the FunctionDefs by name, and `builders` are the outermost traces'.
          def add(functions, builders)
            with_inner(builders).each do |builder|
              builder.functions.each do |name, captured|
                next unless functions.key?(name)

                describe_variables(functions[name], captured)
                describe_nodes(functions[name][:node_def], builder.operations)
              end
            end
          end

          private

          def with_inner(builders)
            all = builders.uniq
            all.each { |builder| all.concat(builder.inner_builders - all) }
          end

          def describe_variables(function, captured)
            arguments = function[:signature][:input_arg]
            captured.each.with_index(arguments.size - captured.size) do |tensor, place|
              dtype, shape = Native.variable_spec(tensor)
              next unless dtype

              # This has the handle's own shape, which some ops would take for the variable's.
              function[:arg_attr].delete(place)
              arguments[place][:handle_data] =
                [{dtype: StructuredWriter.dtype(dtype), shape: StructuredWriter.shape(shape)}]
            end
          end

          # TensorFlow renames some nodes, but keeps their order. Placeholders become arguments.
          def describe_nodes(nodes, operations)
            nodes.zip(operations.reject { |own| own.type == :Placeholder }) do |node, operation|
              break unless node[:op] == operation&.type.to_s

              shapes = operation.outputs.map { |output| StructuredWriter.shape(output.shape) }
              node[:attr]["_output_shapes"] = GraphProto.attr_value(list: {shape: shapes})
              node[:attr]["_gradient_op_type"] = UNSAVED_GRADIENT if own_gradient?(operation)
            end
          end

          # An export has the LSTM kernel only under a tape of its own. Python's gradient of that
          # takes the gates in another order.
          def own_gradient?(operation)
            return true if operation.type == :BlockLSTMV2

            rule = operation.hints.rule
            return true if rule.is_a?(Inlining::SavedGradient)

            rule.is_a?(Method) && rule.receiver.is_a?(Autodiff::CustomGradient)
          end
        end
      end
    end
  end
end
