# frozen_string_literal: true

require_relative "../files/plain_prefix"
require_relative "meta_graph"
require_relative "session_engine"

module TensorFlow
  module Serving
    # A SavedModel folder: a graph, a checkpoint of its variables, and assets.
    class SavedModelEngine < SessionEngine
      OPTIONS = %i[tags].freeze

      def initialize(folder, tags: nil)
        @folder = folder
        # An export replaces the graph and the variables under this lock.
        Files::FolderLock.reading(folder) do
          graph = read_graph(tags)
          check_files
          @stamps_at_load = file_stamps
          super(graph.graph_def, graph.plans)
        end
      end

      # A forked child starts a session of its own, which reads the variables and assets again.
      def needs_reload? = @session.inherited? && files_changed?

      private

      def read_graph(tags)
        name = Formats::ModelFile.saved_model_in(@folder) || Formats::ModelFile::SAVED_MODEL
        graph = MetaGraph.choose(Formats::ModelFile.read(File.join(@folder, name)), tags)
        @prefix_tensor, @restore_op = graph.saver
        @init_op = graph.init_op
        @assets = graph.assets.transform_values { |file| asset_path(file) }
        graph
      end

      # A damaged graph may have a NUL in a name, which File.join refuses.
      def asset_path(name) = File.join(@folder, "assets", name.delete("\0"))

      def prefix = File.join(@folder, "variables", "variables")
      def weight_bytes = shards.sum { |shard| File.size(shard) }

      def shards
        names = Dir.glob("variables/variables.data-*", base: @folder)
        names.map { |name| File.join(@folder, name) }
      end

      def files_changed? = file_stamps != @stamps_at_load

      def file_stamps
        files = ["#{prefix}.index", *shards, *@assets.values]
        files.map { |file| [File.size(file), File.mtime(file)] if File.exist?(file) }
      end

      # Assets and shards may start with any bytes, so they are checked only for being pointers.
      def check_files
        @assets.each_value { |file| Formats::ModelFile.refuse_lfs_pointer(file) }
        return unless @restore_op
        if shards.empty?
          raise NotFoundError, "its variables are missing; copy the whole folder, with variables/"
        end

        Formats::ModelFile.read("#{prefix}.index", Formats::ModelFile::HEAD_BYTES)
        shards.each { |shard| Formats::ModelFile.refuse_lfs_pointer(shard) }
      end

      def start_session
        Files::Paths.explaining("Cannot load #{@folder}") do
          Files::FolderLock.reading(@folder) { super }
        end
      end

      def prepare(session)
        if files_changed?
          raise FailedPreconditionError,
                "#{@folder} has changed since it was loaded, and a forked child has to read " \
                "its variables again; load it again, and publish versions in new folders"
        end
        restore(session) if @restore_op
        run_op(session, @init_op, @assets) if @init_op
      end

      def restore(session)
        Files::PlainPrefix.for(prefix) do |plain|
          run_op(session, @restore_op, @assets.merge(@prefix_tensor => plain))
        end
      rescue DataLossError, OutOfRangeError => e
        raise DataLossError, "its variables are cut short or damaged: #{e.message}"
      end

      # Runs an op for its effect. `paths` has the path to feed to each tensor.
      def run_op(session, name, paths)
        node = name.sub(/:\d+\z/, "")
        plan = Native::Plan.new(paths.keys, [], [node])
        session.run(plan, paths.values.map { |path| Native.convert(path, nil) })
      end
    end
  end
end
