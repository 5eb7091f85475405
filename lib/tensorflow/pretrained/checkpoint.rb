# frozen_string_literal: true

require "digest/sha2"
require "json"

module TensorFlow
  module Pretrained
    # The files of a model, as its publishers lay them out. All are read at once, so that a save
    # into the folder cannot leave a reader with parts of two models.
    class Checkpoint
      CONFIG = "config.json"
      WEIGHTS = "model.safetensors"
      INDEX = "model.safetensors.index.json"
      # What sentence-transformers adds to make embeddings of a network's output.
      EMBEDDING_FILES = %w[modules.json 1_Pooling/config.json
                           config_sentence_transformers.json].freeze
      SMALL_FILES = [CONFIG, INDEX, *EMBEDDING_FILES, "sentence_bert_config.json",
                     "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
                     "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt",
                     "preprocessor_config.json"].freeze

      # `small_files` has the bytes of each, by name.
      attr_reader :folder, :config, :small_files, :digest

      # Yields the config before it reads the weights. `digest` asks for one of all the files.
      def initialize(folder, digest: false)
        @folder = folder
        Files::Paths.explaining("Cannot read #{folder}") do
          Files::FolderLock.reading(folder) do
            read_small_files
            yield @config if block_given?
            @tensors = weight_files.flat_map { |name| read_weights(name) }.to_h
            @digest = digest_of_files if digest
          end
        end
      end

      def path(name) = File.join(@folder, name)

      # nil if there is no such file.
      def text(name) = @small_files[name]&.then { Files::Paths.text(_1).delete_prefix("\uFEFF") }

      # nil if there is no such file. `kind` is what the file must hold.
      def json(name, kind = Hash)
        return unless @small_files.key?(name)

        parsed = JSON.parse(text(name), allow_nan: true)
        parsed.is_a?(kind) ? parsed : raise(DataLossError, "#{path(name)} holds no #{kind}")
      rescue JSON::ParserError, EncodingError => e
        raise DataLossError, "#{path(name)} is not JSON: #{e.message.scrub[0, 100]}"
      end

      # The stored tensors by name. It gives them once, so that their memory can be freed.
      def take_tensors = @tensors.tap { @tensors = nil }

      private

      def read_small_files
        raise NotFoundError, "there is no folder #{@folder}" unless File.directory?(@folder)

        present = SMALL_FILES.select { |name| File.file?(path(name)) }
        @small_files = present.to_h { |name| [name, File.binread(path(name))] }
        @config = json(CONFIG) or raise NotFoundError, "#{@folder} has no #{CONFIG}"
      end

      def weight_files
        return [WEIGHTS] if File.file?(path(WEIGHTS))

        index = json(INDEX)
        raise NotFoundError, "#{@folder} has no #{WEIGHTS}; no other format is read" unless index

        shards = index["weight_map"].values.uniq if index["weight_map"].is_a?(Hash)
        return shards if shards&.all? { |name| name.is_a?(String) && name.match?(%r{\A[^/\0]+\z}) }

        raise DataLossError, "#{path(INDEX)} must have a weight_map of files beside it"
      end

      def read_weights(name)
        Native.read_safetensors(path(name))
      rescue Error => e
        raise e.class, "#{path(name)}: #{e.message}"
      end

      def digest_of_files
        sums = @small_files.transform_values { |bytes| Digest::SHA256.hexdigest(bytes) }
        weight_files.each { |name| sums[name] = Digest::SHA256.file(path(name)).hexdigest }
        Digest::SHA256.hexdigest(JSON.generate(sums))
      end
    end
    private_constant :Checkpoint
  end
end
