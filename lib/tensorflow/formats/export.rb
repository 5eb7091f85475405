# frozen_string_literal: true

require_relative "proto"
require_relative "bundle"

module TensorFlow
  module Formats
    # Turns functions and their variables into a SavedModel: a graph, signatures, a saver and a checkpoint.
    class Export
      include Dispatch::Support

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
      def bytes = Proto.encode(1 => 1, 2 => meta_graph)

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
        {1 => infos(inputs), 2 => infos(outputs), 3 => "tensorflow/serving/predict"}
      end

      def named(result)
        outputs = result.is_a?(Hash) ? result.transform_keys(&:to_s) : numbered(Dispatch::Structure.flatten(result))
        return outputs if outputs.any? && outputs.each_value.all?(Tensor)

        invalid!("a signature gives tensors, in a flat Hash or Array")
      end

      def numbered(tensors) = tensors.each_with_index.to_h { |tensor, index| ["output_#{index}", tensor] }

      def infos(tensors) = Proto.map(tensors.transform_values { |tensor| info(tensor) })
      def info(tensor) = {1 => tensor.name, 2 => Bundle::DTYPE_CODES.fetch(tensor.dtype), 3 => Proto.shape(tensor.shape)}

      def add_saver
        prefix = Tf.placeholder(:string, [], name: "saver_filename")
        slices = [""] * @variables.size
        restored = op(:RestoreV2, prefix, @variables.keys, slices, dtypes: @variables.values.map(&:dtype))
        assignments = @variables.values.zip(restored).map { |variable, value| op(:AssignVariableOp, variable, value) }
        reads = @variables.values.map(&:read_value)
        saved = after([op(:SaveV2, prefix, @variables.keys, slices, reads)], :Identity, prefix)
        @saver = {1 => prefix.name, 2 => saved.name, 3 => after(assignments, :NoOp).name, 7 => 2}
        @definitions = @variables.zip(assignments, reads).map do |(name, variable), assignment, read|
          {1 => "#{name}:0", 2 => assignment.name, 3 => read.name, 5 => true, 7 => variable.trainable?}
        end
      end

      def after(operations, *call) = Dispatch::Scope.current.dispatch(bind_op(*call), Operation.hints(after: operations))

      # The collection makes Python give each loaded model variables of its own.
      def meta_graph
        {1 => {4 => "serve", 5 => Tf.library_version}, 2 => @graph.builder.nodes_as_graph_def, 3 => @saver,
         4 => Proto.map(@saver ? {"variables" => {2 => {1 => @definitions}}} : {}), 5 => Proto.map(@signatures)}
      end
    end
  end
end
