# frozen_string_literal: true

module TensorFlow
  module Formats
    # One tagged graph of a saved_model.pb, with what it takes to start it.
    class MetaGraph
      INIT_SIGNATURE = "__saved_model_init_op"

      # With no tags given: the graph for serving, or the only one.
      def self.choose(bytes, tags)
        all = Native.decode_proto(:SavedModel, bytes)[:meta_graphs].map { |message| new(message) }
        if all.empty?
          raise DataLossError, "saved_model.pb holds no graph; it is cut short or of another kind"
        end

        given = !(tags.nil? || tags == [])
        return all.first if all.one? && !given

        wanted = given ? split_tags(tags) : ["serve"]
        found = all.find { |graph| graph.tags == wanted }
        return found if found

        raise NotFoundError,
              "no graph has the tags #{wanted}; pass tags: as one of #{all.map(&:tags)}"
      end

      def self.split_tags(tags) = [*tags].flat_map { |tag| tag.to_s.split(",") }.uniq.sort
      private_class_method :split_tags

      # The shape in a TensorShapeProto.
      def self.shape(proto)
        return if proto.nil? || proto[:unknown_rank]

        proto[:dim].map { |dim| dim[:size] unless dim[:size].negative? }
      end

      # Takes the fields of a MetaGraphDef.
      def initialize(message) = @message = message

      def tags = @message.dig(:meta_info_def, :tags).to_a.uniq.sort
      def graph_def = @message[:graph_def]

      # The fields of its SavedObjectGraph, or nil for a model in the manner of TensorFlow 1.
      def object_graph = @message[:object_graph_def]

      # The fields of each SignatureDef that a user can call, by name.
      def signatures
        @message[:signature_def].reject { |name, _| name.start_with?("__saved_model_") }
      end

      # The tensor that takes the checkpoint's path and the op that restores from it, or nil.
      def saver
        saver = @message[:saver_def]
        return if saver.nil? || saver[:restore_op_name].empty?

        saver.values_at(:filename_tensor_name, :restore_op_name)
      end

      # TensorFlow 2 names it in a signature, and TensorFlow 1 in a collection.
      def init_op
        declared = @message.dig(:signature_def, INIT_SIGNATURE, :outputs, INIT_SIGNATURE)
        return declared[:name].to_s if declared

        collections = @message[:collection_def]
        listed = collections["saved_model_main_op"] || collections["legacy_init_op"]
        listed.dig(:node_list, :value, -1).to_s if listed
      end

      # For each asset in order: the name of the tensor that takes its path, and that of its file.
      def assets
        files = @message[:asset_file_def]
        files = assets_in_collection if files.empty?
        files.map { |file| [file.dig(:tensor_info, :name).to_s, file[:filename]] }
      end

      private

      def assets_in_collection
        packed = @message.dig(:collection_def, "saved_model_assets", :any_list, :value).to_a
        packed.map { |any| Native.decode_proto(:AssetFileDef, any[:value]) }
      end
    end
  end
end
