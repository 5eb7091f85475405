# frozen_string_literal: true

require_relative "bundle"

module TensorFlow
  module Formats
    # Turns functions and their variables into a SavedModel: a graph, signatures, a saver and a
    # checkpoint.
    class Export
      include Dispatch::Support

      # The format that SaveV2 writes.
      CHECKPOINT_VERSION = 2
      PREDICT_METHOD = "tensorflow/serving/predict"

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
      def tensors
        Concurrency::Exclusive.run do
          Dispatch::Scope.eagerly { @variables.transform_values(&:read_value) }
        end
      end

      private

      def node_name(variable)
        handle = Dispatch::Scope.eagerly { variable.handle }
        @graph.builder.local(handle).node.name
      end

      def signature(key, function, names)
        inputs = names.zip(function.input_specs).to_h do |name, spec|
          [name, Tf.placeholder(spec.dtype, spec.shape, name: placeholder_name(key, name))]
        end
        invalid!("#{key} has two inputs of one name: #{names}") unless inputs.size == names.size
        outputs = named(function.invoke(inputs.values))
        {inputs: tensor_infos(inputs), outputs: tensor_infos(outputs), method_name: PREDICT_METHOD}
      end

      # A node's name has only some ASCII characters, and does not start with an underscore.
      def placeholder_name(key, name) = "#{key}_#{name}".b.gsub(/\W/, "_").sub(/\A_/, "x_")

      def named(result)
        has_keys = Dispatch::Structure.container?(result) && !result.is_a?(Array)
        outputs = has_keys ? by_key(result) : numbered(result)
        return outputs if outputs.any? && outputs.each_value.all?(Tensor)

        invalid!("a signature gives tensors, in a flat Hash or Array")
      end

      def by_key(result) = Dispatch::Structure.entries(result).to_h.transform_keys(&:to_s)

      def numbered(result)
        tensors = Dispatch::Structure.flatten(result)
        tensors.each_with_index.to_h { |tensor, index| ["output_#{index}", tensor] }
      end

      def tensor_infos(tensors)
        tensors.transform_values do |tensor|
          dtype = Bundle::DTYPE_CODES.fetch(tensor.dtype)
          {name: tensor.name, dtype:, tensor_shape: shape_proto(tensor.shape)}
        end
      end

      def shape_proto(shape)
        return {unknown_rank: true} unless shape

        {dim: shape.map { |size| {size: size || -1} }}
      end

      # The ops by which whoever loads the graph restores its variables, or saves them again.
      def add_saver
        prefix = Tf.placeholder(:string, [], name: "saver_filename")
        assignments = restore_ops(prefix)
        reads = @variables.values.map(&:read_value)
        save = op(:SaveV2, prefix, @variables.keys, whole_slices, reads)
        @saver = {
          filename_tensor_name: prefix.name,
          save_tensor_name: op_after([save], :Identity, prefix).name,
          restore_op_name: op_after(assignments, :NoOp).name,
          version: CHECKPOINT_VERSION
        }
        @variable_defs = variable_defs(assignments, reads)
      end

      def whole_slices = [""] * @variables.size

      def restore_ops(prefix)
        variables = @variables.values
        dtypes = variables.map(&:dtype)
        values = op(:RestoreV2, prefix, @variables.keys, whole_slices, dtypes:)
        variables.zip(values).map { |variable, value| op(:AssignVariableOp, variable, value) }
      end

      def variable_defs(assignments, reads)
        @variables.zip(assignments, reads).map do |(name, variable), assignment, read|
          {variable_name: "#{name}:0", initializer_name: assignment.name, snapshot_name: read.name,
           is_resource: true, trainable: variable.trainable?}
        end
      end

      # An op that runs only once the other operations have.
      def op_after(operations, type, *inputs)
        Dispatch::Scope.current.dispatch(bind_op(type, *inputs), Operation.hints(after: operations))
      end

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

        serialized = @variable_defs.map { |fields| Native.encode_proto(:VariableDef, fields) }
        {"variables" => {bytes_list: {value: serialized}}}
      end
    end
  end
end
