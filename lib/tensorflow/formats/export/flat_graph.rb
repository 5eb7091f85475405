# frozen_string_literal: true

require_relative "../meta_graph"
require_relative "saver"
require_relative "tensor_info"

module TensorFlow
  module Formats
    class Export
      # The part of an export that a session runs, as in TensorFlow Serving and the Lite converter.
      # Each signature is one node, which calls its function on placeholders and on its captures.
      class FlatGraph
        include Dispatch::Support

        PREDICT_METHOD = "tensorflow/serving/predict"

        # `keys` has each variable's key in the checkpoint.
        def initialize(signatures, tables, keys)
          @graph = Graph.new
          @graph.as_default do
            @table_handles = tables.transform_values(&:create)
            @signature_defs = signatures.to_h { |own| [own.key, add_signature(own)] }
            add_initializer(tables.values) if tables.any?
            variables = @graph.variables.to_h { |variable| [keys.fetch(variable), variable] }
            @saver = Saver.new(variables) if variables.any?
          end
        end

        def graph_def = @graph.builder.nodes_as_graph_def

        # The other fields that it has in a MetaGraphDef.
        def fields
          return {signature_def: @signature_defs} unless @saver

          variables = @saver.collection do |variable|
            node_name(Dispatch::Scope.eagerly { variable.handle })
          end
          {signature_def: @signature_defs, saver_def: @saver.saver_def,
           collection_def: {"variables" => variables}}
        end

        # Of the node that stands for a constant or for a variable's handle.
        def node_name(tensor) = @graph.builder.local(tensor).node.name

        private

        def add_signature(signature)
          definition = signature.definition
          here = {}.compare_by_identity
          signature.inputs.each do |name, input|
            name = placeholder_name(signature.key, name)
            here[input] = Tf.placeholder(input.dtype, input.shape, name:)
          end
          call = add_call(definition, here.values_at(*definition.inputs))
          inputs = tensor_infos(signature.inputs, here)
          # An input may be an output too, which must come from the call all the same.
          definition.outputs.zip(call.outputs) { |output, result| here[output] = result }
          {inputs:, outputs: tensor_infos(signature.outputs, here), method_name: PREDICT_METHOD}
        end

        # A node's name has only some ASCII characters, and does not start with an underscore.
        def placeholder_name(key, name) = "#{key}_#{name}".b.gsub(/\W/, "_").sub(/\A_/, "x_")

        def add_call(definition, inputs)
          definition.add_call(inputs) do |capture, tensor|
            capture.is_a?(Dispatch::TableHandle) ? @table_handles.fetch(capture) : tensor
          end
        end

        # `here` has this graph's tensor for each of the trace's.
        def tensor_infos(by_name, here)
          Dispatch::Structure.map(by_name, &here).transform_values { |own| TensorInfo.of(own) }
        end

        # A loader runs it once, after it has restored the variables.
        def add_initializer(tables)
          calls = tables.map { |table| add_call(table.initializer, []) }
          node = Dispatch::Scope.current.perform(bind_op(:NoOp), Operation.hints(after: calls))
          key = MetaGraph::INIT_SIGNATURE
          @signature_defs[key] = {outputs: {key => {name: node.name}}}
        end
      end
    end
  end
end
