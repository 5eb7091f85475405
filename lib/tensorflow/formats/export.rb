# frozen_string_literal: true

require_relative "export/flat_graph"
require_relative "export/library"
require_relative "export/objects"
require_relative "export/signature"
require_relative "export/table"

module TensorFlow
  module Formats
    # Turns an object and its signatures into a SavedModel. That says everything twice: as a graph
    # of objects, which Python and this gem restore, and as a flat graph for a session. The two
    # share their functions and one checkpoint.
    class Export
      # `functions` has a Function or a ConcreteFunction for each signature, by name.
      def initialize(root, functions)
        signatures = functions.map { |key, function| Signature.new(key, function) }
        tables = Table.all(signatures.map(&:definition))
        @objects = Objects.new(root, signatures, tables)
        @flat = FlatGraph.new(signatures, tables, @objects.keys)
      end

      # What saved_model.pb holds.
      def bytes
        Native.encode_proto(:SavedModel, saved_model_schema_version: 1, meta_graphs: [meta_graph])
      end

      # What its checkpoint holds, by key.
      def tensors
        Concurrency::Exclusive.run { Dispatch::Scope.eagerly { @objects.tensors } }
      end

      private

      def meta_graph
        library = Library.new(@objects.definitions)
        {
          meta_info_def: {tags: ["serve"], tensorflow_version: Tf.library_version},
          object_graph_def: @objects.saved { |constant| @flat.node_name(constant) },
          graph_def: library.put_into(@flat.graph_def),
          **@flat.fields
        }
      end
    end
  end
end
