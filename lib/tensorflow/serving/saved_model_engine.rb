# frozen_string_literal: true

require_relative "../files/plain_prefix"
require_relative "meta_graph"
require_relative "session_engine"

module TensorFlow
  module Serving
    # A SavedModel folder: a graph, a checkpoint of its variables, and assets.
    class SavedModelEngine < SessionEngine
      def initialize(folder, tags: nil)
        @folder = folder
        # An export replaces the graph and the variables under this lock.
        Files::FolderLock.reading(folder) do
          graph = read_graph(tags)
          check_files
          @stamps = stamps
          super(graph.graph_def, graph.plans)
        end
      end

      def stranded? = @session.inherited? && stamps != @stamps

      private

      def read_graph(tags)
        file = File.join(@folder, Formats::ModelFile.saved_model_in(@folder) || Formats::ModelFile::SAVED_MODEL)
        graph = MetaGraph.choose(Formats::ModelFile.read(file), tags)
        @saver = graph.saver
        @init_op = graph.init_op
        @assets = graph.assets.transform_values { |name| File.join(@folder, "assets", name.delete("\0")) }
        graph
      end

      def prefix = File.join(@folder, "variables", "variables")
      def shards = Dir.glob("variables/variables.data-*", base: @folder).map { |name| File.join(@folder, name) }
      def weight_bytes = shards.sum { |shard| File.size(shard) }

      def stamps
        files = ["#{prefix}.index", *shards, *@assets.values]
        files.map { |file| [File.size(file), File.mtime(file)] if File.exist?(file) }
      end

      def check_files
        @assets.each_value { |file| refuse_pointer(file) }
        return unless @saver
        raise NotFoundError, "its variables are missing; copy the whole folder, with variables/" if shards.empty?

        Formats::ModelFile.read("#{prefix}.index", 512)
        shards.each { |shard| refuse_pointer(shard) }
      end

      # These may hold any other bytes.
      def refuse_pointer(file)
        Formats::ModelFile.read(file, 512) if File.file?(file) && File.binread(file, 23) == "version https://git-lfs"
      end

      def start = Files::Paths.explaining("Cannot load #{@folder}") { Files::FolderLock.reading(@folder) { super } }

      def prepare(session)
        unless stamps == @stamps
          raise FailedPreconditionError, "#{@folder} has changed since it was loaded, and a forked child has to read " \
                                         "its variables again; load it again, and publish versions in new folders"
        end
        restore(session) if @saver
        trigger(session, @init_op, @assets) if @init_op
      end

      def restore(session)
        Files::PlainPrefix.for(prefix) { |plain| trigger(session, @saver.last, @assets.merge(@saver.first => plain)) }
      rescue DataLossError, OutOfRangeError => e
        raise DataLossError, "its variables are cut short or damaged: #{e.message}"
      end

      def trigger(session, op, paths)
        plan = Native::Plan.new(paths.keys, [], [op.sub(/:\d+\z/, "")])
        session.run(plan, paths.values.map { |path| Native.convert(path, nil) })
      end
    end
  end
end
