# frozen_string_literal: true

require_relative "../files/folder_lock"
require_relative "meta_graph"
require_relative "model_file"

module TensorFlow
  module Formats
    # The files of a SavedModel: a graph, a checkpoint of its variables, and assets.
    class SavedModelFolder
      # Yields the folder. An export replaces the graph and the variables under the same lock.
      def self.open(path, tags) = Files::FolderLock.reading(path) { yield new(path, tags) }

      # `assets` has the name of a tensor and a path for each.
      attr_reader :path, :graph, :assets

      def initialize(path, tags)
        @path = path
        name = ModelFile.saved_model_in(path) || ModelFile::SAVED_MODEL
        @graph = MetaGraph.choose(ModelFile.read(File.join(path, name)), tags)
        @assets = @graph.assets.map { |tensor, file| [tensor, asset_path(file)] }
        check_files
      end

      def prefix = File.join(@path, "variables", "variables")
      def weight_bytes = shards.sum { |shard| File.size(shard) }

      # What changes when the variables or the assets do.
      def stamps
        files = ["#{prefix}.index", *shards, *@assets.map(&:last)]
        files.map { |file| [File.size(file), File.mtime(file)] if File.exist?(file) }
      end

      # Runs a block that reads the checkpoint.
      def restoring
        yield
      rescue DataLossError, OutOfRangeError => e
        raise DataLossError, "its variables are cut short or damaged: #{e.message}"
      end

      private

      # A damaged graph may have a NUL in a name, which File.join refuses.
      def asset_path(name) = File.join(@path, "assets", name.delete("\0"))

      def shards
        names = Dir.glob("variables/variables.data-*", base: @path)
        names.map { |name| File.join(@path, name) }
      end

      # Assets and shards may start with any bytes, so they are checked only for being pointers.
      def check_files
        @assets.map(&:last).each { |file| ModelFile.refuse_lfs_pointer(file) }
        return unless @graph.saver
        if shards.empty?
          raise NotFoundError, "its variables are missing; copy the whole folder, with variables/"
        end

        ModelFile.read("#{prefix}.index", ModelFile::HEAD_BYTES)
        shards.each { |shard| ModelFile.refuse_lfs_pointer(shard) }
      end
    end
  end
end
