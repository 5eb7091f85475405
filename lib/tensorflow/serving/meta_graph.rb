# frozen_string_literal: true

require_relative "../formats/proto"

module TensorFlow
  module Serving
    # One tagged graph of a saved_model.pb, with what it takes to start and to call it.
    class MetaGraph
      INIT_SIGNATURE = "__saved_model_init_op"
      # TensorFlow 1 adds this to a reference's dtype.
      REFERENCE = 100

      # With no tags given: the graph for serving, or the only one.
      def self.choose(bytes, tags)
        all = Formats::Proto.new(bytes).messages(2).map { |message| new(message) }
        raise DataLossError, "saved_model.pb holds no graph; it is cut short or of another kind" if all.empty?

        given = !(tags.nil? || tags == [])
        return all.first if all.one? && !given

        wanted = given ? split_tags(tags) : ["serve"]
        all.find { |graph| graph.tags == wanted } or
          raise NotFoundError, "no graph has the tags #{wanted}; pass tags: as one of #{all.map(&:tags)}"
      end

      def self.split_tags(tags) = [*tags].flat_map { |tag| tag.to_s.split(",") }.uniq.sort
      private_class_method :split_tags

      def initialize(message) = @message = message

      def tags = @message.message(1).texts(4).uniq.sort
      def graph_def = @message.bytes(2)

      # The tensor that takes the checkpoint's path and the op that restores from it, or nil.
      def saver = @message.message(3).then { |saver| [saver.text(1), saver.text(3)] unless saver.text(3).empty? }

      def init_op
        declared = @message.map(5)[INIT_SIGNATURE]&.map(2)&.fetch(INIT_SIGNATURE, nil)&.text(1)
        declared || @message.map(4).values_at("saved_model_main_op", "legacy_init_op").compact.first&.message(1)&.text(1)
      end

      # Tensor names, and the name of the file that each is fed.
      def assets
        files = @message.messages(6)
        files = @message.map(4)["saved_model_assets"]&.message(5)&.messages(1)&.map { _1.message(2) } if files.empty?
        (files || []).to_h { |file| [file.message(1).text(1), file.text(2)] }
      end

      # Each Signature, and the tensors that it feeds and fetches. Those with sparse or ragged tensors are left out.
      def plans
        plans = @message.map(5).filter_map do |name, definition|
          sides = [1, 2].map { |side| definition.map(side).sort.to_h }
          plan(name, sides, definition) unless name.start_with?("__saved_model_") || sides.any? { composite?(_1) }
        end
        plans.any? ? plans.to_h : raise(NotFoundError, "it has no signature of plain tensors; export it with signatures=")
      end

      private

      def composite?(tensors) = tensors.each_value.any? { |info| !info.key?(1) }

      def plan(name, sides, definition)
        inputs, outputs = sides.map do |tensors|
          tensors.map { |key, info| TensorSpec.new(info.shape(3), info.integer(2) % REFERENCE, name: key) }
        end
        tensor_names = sides.map { |tensors| tensors.values.map { |info| info.text(1) } }
        [Model::Signature.new(name, inputs, outputs, defaults: defaults(definition, inputs)), tensor_names]
      end

      def defaults(definition, inputs)
        stored = definition.messages(4).to_h { |entry| [entry.text(1), entry.bytes(2)] }
        optional = inputs.select { |spec| stored.key?(spec.name) }
        optional.to_h { |spec| [spec.name, Tf::IO.parse_tensor(stored[spec.name], spec.dtype)] }
      end
    end
  end
end
