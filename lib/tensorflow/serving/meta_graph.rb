# frozen_string_literal: true

module TensorFlow
  module Serving
    # One tagged graph of a saved_model.pb, with what it takes to start and to call it.
    class MetaGraph
      INIT_SIGNATURE = "__saved_model_init_op"
      # TensorFlow 1 adds this to the number of a reference's dtype.
      REFERENCE_OFFSET = 100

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

      # Takes the fields of a MetaGraphDef.
      def initialize(message) = @message = message

      def tags = @message.dig(:meta_info_def, :tags).to_a.uniq.sort
      def graph_def = @message[:graph_def]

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

      # Tensor names, and the name of the file that each is fed.
      def assets
        files = @message[:asset_file_def]
        files = assets_in_collection if files.empty?
        files.to_h { |file| [file.dig(:tensor_info, :name).to_s, file[:filename]] }
      end

      # Each Signature, and the tensors that it feeds and fetches.
      # Those with sparse or ragged tensors are left out.
      def plans
        plans = @message[:signature_def].filter_map do |name, definition|
          plan(name, definition) if !name.start_with?("__saved_model_") && plain?(definition)
        end
        return plans.to_h if plans.any?

        raise NotFoundError, "it has no signature of plain tensors; export it with signatures="
      end

      private

      def assets_in_collection
        packed = @message.dig(:collection_def, "saved_model_assets", :any_list, :value).to_a
        packed.map { |any| Native.decode_proto(:AssetFileDef, any[:value]) }
      end

      # A sparse or ragged tensor has no name of its own.
      def plain?(definition)
        infos = definition[:inputs].values + definition[:outputs].values
        infos.all? { |info| info[:name] }
      end

      def plan(name, definition)
        sides = definition.values_at(:inputs, :outputs).map { |infos| infos.sort.to_h }
        inputs, outputs = sides.map { |infos| infos.map { |key, info| spec(key, info) } }
        tensor_names = sides.map { |infos| infos.values.map { |info| info[:name] } }
        defaults = parse_defaults(definition[:defaults], inputs)
        [Model::Signature.new(name, inputs, outputs, defaults:), tensor_names]
      end

      def spec(key, info)
        TensorSpec.new(shape(info[:tensor_shape]), info[:dtype] % REFERENCE_OFFSET, name: key)
      end

      def shape(proto)
        return if proto.nil? || proto[:unknown_rank]

        proto[:dim].map { |dim| dim[:size] unless dim[:size].negative? }
      end

      def parse_defaults(stored, inputs)
        optional = inputs.select { |spec| stored.key?(spec.name) }
        optional.to_h { |spec| [spec.name, Tf::IO.parse_tensor(stored[spec.name], spec.dtype)] }
      end
    end
  end
end
