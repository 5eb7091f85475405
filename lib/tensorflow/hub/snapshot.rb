# frozen_string_literal: true

require "json"
require_relative "disk"

module TensorFlow
  module Hub
    # What the cache has of one commit, and which files a model needs.
    class Snapshot
      CONFIG = "config.json"
      WEIGHTS = "model.safetensors"
      INDEX = "model.safetensors.index.json"
      MODULES = "modules.json"
      EXTRAS = [MODULES, "tokenizer.json", "tokenizer_config.json", "preprocessor_config.json",
                "sentence_bert_config.json", "config_sentence_transformers.json",
                "vocab.txt", "added_tokens.json"].freeze
      MAX_JSON_BYTES = 64 << 20

      attr_reader :folder, :commit

      def initialize(name, model_folder, commit)
        @name = name
        @model_folder = model_folder
        @commit = commit
        @folder = File.join(model_folder, "snapshots", commit)
      end

      def path(file) = File.join(@folder, file)
      def absence_note(file) = File.join(@model_folder, ".no_exist", @commit, file)
      def has?(file) = File.file?(path(file))
      def config = json(CONFIG, Hash)

      # Whether the commit is known to have no such file.
      def absent?(file) = File.file?(absence_note(file)) || listing&.key?(file) == false

      # The files that the model has for certain, and the cache has not.
      def missing
        weights = has?(INDEX) && !has?(WEIGHTS) ? shards : [WEIGHTS]
        [CONFIG, *weights, *extras.select { listing&.key?(_1) }].reject { has?(_1) }
      end

      # The files of which the cache cannot tell whether the model has them.
      def unknown = extras.reject { has?(_1) || absent?(_1) }

      def usable? = missing.empty?
      def whole? = usable? && unknown.empty?

      def shards
        places = json(INDEX, Hash)["weight_map"]
        refuse(INDEX, "has no weight_map") unless places.is_a?(Hash) && places.any?
        places.values.uniq.each do |file|
          next if Names.path?(file) && file.end_with?(".safetensors")

          refuse(INDEX, "names #{file.inspect[0, 100]}, which is no safetensors file of the model")
        end
      end

      def module_configs
        return [] unless has?(MODULES)

        folders = json(MODULES, Array).map { _1["path"] if _1.is_a?(Hash) }
        (folders.uniq - ["", "."]).map do |folder|
          next "#{folder}/#{CONFIG}" if Names.path?(folder)

          refuse(MODULES, "names #{folder.inspect[0, 100]}, which is no folder of the model")
        end
      end

      private

      def extras = EXTRAS + module_configs

      # Python's `snapshot_download` stores a list of all the commit's files, and no absence notes.
      def listing
        return @listing if defined?(@listing)

        tree = JSON.parse(File.binread(File.join(@model_folder, "trees", "#{@commit}.json")))
        known = tree.is_a?(Hash) && tree["format_version"] == 1 && tree["files"].is_a?(Hash)
        @listing = (tree["files"] if known)
      rescue SystemCallError, JSON::ParserError
        @listing = nil
      end

      def json(file, type)
        text = Disk.reading(path(file)) do
          too_large = File.size(path(file)) > MAX_JSON_BYTES
          refuse(file, "is over #{MAX_JSON_BYTES >> 20} MB") if too_large
          File.read(path(file), encoding: "BOM|UTF-8")
        end
        value = JSON.parse(text, allow_nan: true)
        value.is_a?(type) ? value : refuse(file, "holds no JSON #{type}")
      rescue JSON::ParserError, EncodingError
        refuse(file, "is not valid JSON")
      end

      def refuse(file, fault) = raise(DataLossError, "#{file} of #{@name} #{fault}")
    end
  end
end
