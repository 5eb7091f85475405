# frozen_string_literal: true

require_relative "../files/plain_prefix"
require_relative "../formats/restored_model"
require_relative "../formats/saved_model_folder"
require_relative "flat_graph_engine"
require_relative "restored_engine"
require_relative "signature_call"
require_relative "signature_defs"

module TensorFlow
  module Serving
    # A SavedModel as a flat graph, for one that cannot be restored from an object graph.
    class SavedModelEngine < FlatGraphEngine
      OPTIONS = %i[tags].freeze

      class << self
        # Gives a RestoredEngine where it can.
        def open(path, tags: nil)
          Formats::SavedModelFolder.open(path, tags) do |folder|
            plans = SignatureDefs.plans(folder.graph)
            next new(folder, plans, "it has no object graph") unless folder.graph.object_graph

            from_objects(folder, plans, Formats::SavedObjects.new(folder.graph))
          end
        end

        private

        def from_objects(folder, plans, objects)
          obstacle = Formats::RestoredModel.obstacle(objects)
          return new(folder, plans, obstacle) if obstacle

          calls = SignatureCall.all(plans, folder.graph.graph_def, objects)
          return new(folder, plans, "its signatures are not those of its objects") unless calls

          RestoredEngine.new(Formats::RestoredModel.new(folder, objects), calls)
        end
      end

      # `obstacle` says why it cannot be restored.
      def initialize(folder, plans, obstacle)
        refuse_without_signatures(folder.graph) if plans.empty?

        @folder = folder
        @obstacle = obstacle
        @stamps_at_load = folder.stamps
        super(folder.graph.graph_def, plans)
      end

      def restored
        raise UnimplementedError, "this SavedModel can only predict, since #{@obstacle}"
      end

      # With a session, a forked child starts its own, which reads the variables and assets again.
      def needs_reload? = !@session.nil? && @session.inherited? && files_changed?

      private

      def tracing_obstacle = "it runs as a flat graph (#{@obstacle})"
      def weight_bytes = @folder.weight_bytes
      def files_changed? = @folder.stamps != @stamps_at_load

      def refuse_without_signatures(graph)
        reason = "it has no signature; export it with signatures=" if graph.signatures.empty?
        reason ||= "its signatures have composite tensors that are neither ragged nor sparse"
        raise NotFoundError, reason
      end

      def start_session(graph_def)
        Files::Paths.explaining("Cannot load #{@folder.path}") do
          Files::FolderLock.reading(@folder.path) { super }
        end
      end

      def prepare(session)
        if files_changed?
          raise FailedPreconditionError,
                "#{@folder.path} has changed since it was loaded, and a forked child has to read " \
                "its variables again; load it again, and publish versions in new folders"
        end
        graph = @folder.graph
        restore(session, *graph.saver) if graph.saver
        run_op(session, graph.init_op) if graph.init_op
      end

      def restore(session, prefix_tensor, restore_op)
        @folder.restoring do
          Files::PlainPrefix.for(@folder.prefix) do |plain|
            run_op(session, restore_op, prefix_tensor => plain)
          end
        end
      end

      # Runs an op for its effect. `paths` has the path to feed to each tensor, beside the assets.
      def run_op(session, name, paths = {})
        paths = @folder.assets.to_h.merge(paths)
        plan = Native::Plan.new(paths.keys, [], [name.sub(/:\d+\z/, "")])
        session.run(plan, paths.values.map { |path| Native.convert(path, nil) })
      end
    end
  end
end
