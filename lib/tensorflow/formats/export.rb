# frozen_string_literal: true

require_relative "bundle"

module TensorFlow
  module Formats
    # Turns functions and their variables into a SavedModel: a graph, signatures, a saver and a checkpoint.
    class Export
      include Dispatch::Support

      # The format that SaveV2 writes.
      CHECKPOINT_VERSION = 2

      # Each signature is a ConcreteFunction and the names of its inputs.
      def initialize(signatures)
        @graph = Graph.new
        @signatures = @graph.as_default do
          signatures.to_h { |key, (function, names)| [key, signature(key, function, names)] }
        end
        @variables = @graph.variables.to_h { |variable| [node_name(variable), variable] }
        @graph.as_default { add_saver } if @variables.any?
      end

      # What saved_model.pb holds.
      def bytes
        Native.encode_proto(:SavedModel, saved_model_schema_version: 1, meta_graphs: [meta_graph])
      end

      # What its checkpoint holds, by key.
      def tensors = Concurrency::Exclusive.run { Dispatch::Scope.eagerly { @variables.transform_values(&:read_value) } }

      private

      def node_name(variable) = @graph.builder.local(Dispatch::Scope.eagerly { variable.handle }).node.name

      def signature(key, function, names)
        inputs = names.zip(function.input_specs).to_h do |name, spec|
          [name, Tf.placeholder(spec.dtype, spec.shape, name: "#{key}_#{name}".b.gsub(/\W/, "_").sub(/\A_/, "x_"))]
        end
        invalid!("#{key} has two inputs of one name: #{names}") unless inputs.size == names.size
        outputs = named(function.invoke(inputs.values))
        {inputs: infos(inputs), outputs: infos(outputs), method_name: "tensorflow/serving/predict"}
      end

      def named(result)
        outputs = result.is_a?(Hash) ? result.transform_keys(&:to_s) : numbered(Dispatch::Structure.flatten(result))
        return outputs if outputs.any? && outputs.each_value.all?(Tensor)

        invalid!("a signature gives tensors, in a flat Hash or Array")
      end

      def numbered(tensors) = tensors.each_with_index.to_h { |tensor, index| ["output_#{index}", tensor] }

      def infos(tensors)
        tensors.transform_values do |tensor|
          dtype = Bundle::DTYPE_CODES.fetch(tensor.dtype)
          {name: tensor.name, dtype:, tensor_shape: shape_proto(tensor.shape)}
        end
      end

      def shape_proto(shape)
        return {unknown_rank: true} unless shape

        {dim: shape.map { |size| {size: size || -1} }}
      end

      def add_saver
        prefix = Tf.placeholder(:string, [], name: "saver_filename")
        slices = [""] * @variables.size
        restored = op(:RestoreV2, prefix, @variables.keys, slices, dtypes: @variables.values.map(&:dtype))
        assignments = @variables.values.zip(restored).map { |variable, value| op(:AssignVariableOp, variable, value) }
        reads = @variables.values.map(&:read_value)
        saved = after([op(:SaveV2, prefix, @variables.keys, slices, reads)], :Identity, prefix)
        @saver = {filename_tensor_name: prefix.name, save_tensor_name: saved.name,
                  restore_op_name: after(assignments, :NoOp).name, version: CHECKPOINT_VERSION}
        @definitions = @variables.zip(assignments, reads).map do |(name, variable), assignment, read|
          {variable_name: "#{name}:0", initializer_name: assignment.name, snapshot_name: read.name,
           is_resource: true, trainable: variable.trainable?}
        end
      end

      def after(operations, *call) = Dispatch::Scope.current.dispatch(bind_op(*call), Operation.hints(after: operations))

      def meta_graph
        {
          meta_info_def: {tags: ["serve"], tensorflow_version: Tf.library_version},
          graph_def: @graph.builder.nodes_as_graph_def,
          saver_def: @saver,
          collection_def: collections,
          signature_def: @signatures
        }
      end

      # This collection makes Python give each loaded model variables of its own.
      def collections
        return {} unless @saver

        serialized = @definitions.map { |fields| Native.encode_proto(:VariableDef, fields) }
        {"variables" => {bytes_list: {value: serialized}}}
      end
    end
  end
end
