# frozen_string_literal: true

require "json"
require_relative "legacy_model"
require_relative "metadata"
require_relative "model_config"
require_relative "record_meaning"
require_relative "renamed_paths"
require_relative "shared_layers"
require_relative "upgrade"
require_relative "weights_file"
require_relative "wiring_reader"
require_relative "wiring_writer"

module TensorFlow
  module Keras
    module Saving
      # A .keras file: a zip archive of config.json, metadata.json and model.weights.h5.
      module Archive
        WEIGHTS = "model.weights.h5"
        MAX_CONFIG_BYTES = 64 << 20
        # Keras does not compress, and trained weights barely can be.
        MAX_INFLATION = 100

        class << self
          def write(model, path)
            path = ending_in(path, ".keras")
            State.of(model).require_weights
            RecurrentMasks.warn_of_loss(model)
            described = SharedLayers.labelling { LayerConfig.write(model) }
            described.update(LayerRecords.entry(model))
            described.update(RecordMeaning.entries(model))
            described = {**described, "compile_config" => compile_config(model)}.compact
            config = JSON.generate(described, allow_nan: true)
            weights = WeightsFile.new(model)
            entries = [[Metadata::NAME, [Metadata.json]], ["config.json", [config]],
                       [WEIGHTS, weights.pieces(model.optimizer)],
                       *Vocabularies.entries(weights.layers)]
            Files::Atomic.file(path) { |draft| Native::Zip.write(draft, entries) }
            path
          end

          def read(given, compile)
            path = Formats::ModelFile.resolve(given)
            if File.directory?(path)
              raise InvalidArgumentError, "#{path} is a folder; Tf.load_model reads a SavedModel"
            end

            Formats::ModelFile.loading(path) do
              next legacy_model(path, compile) if Formats::ModelFile.hdf5?(path)

              opened(path) { |archive| model_in(archive, path, compile) }
            end
          end

          def write_weights(model, path)
            State.of(model).require_weights
            path = ending_in(path, ".weights.h5")
            pieces = WeightsFile.new(model).pieces(nil)
            Files::Atomic.file(path) { |draft| Native.write_pieces(draft, pieces) }
            path
          end

          def read_weights(model, given)
            State.of(model).require_weights
            path = Formats::ModelFile.resolve(given)
            Formats::ModelFile.loading(path) do
              alone = [path, File.path(given)].any? { |name| ends_in?(name, ".weights.h5") }
              next load_hdf5(model, path) if alone || Formats::ModelFile.hdf5?(path)

              load_zipped(model, path)
            end
          end

          private

          def ends_in?(path, ending) = path.b.downcase.end_with?(ending)

          def ending_in(path, ending)
            full = Files::Paths.full(path)
            return full if ends_in?(full, ending)

            Backend.invalid!("#{full} must end in #{ending}; for a SavedModel, use export")
          end

          def opened(path)
            # This raises for a file of another kind, and names that kind.
            Formats::ModelFile.read(path, Formats::ModelFile::HEAD_BYTES)
            archive = Native::Zip.new(path)
            yield archive
          ensure
            archive&.close
          end

          def opened_hdf5(path)
            hdf5 = Native::Hdf5.new(path)
            yield LegacyFile.new(hdf5)
          ensure
            hdf5&.close
          end

          def legacy_model(path, compile)
            opened_hdf5(path) { |file| LegacyModel.new(file, most_bytes(path)).read(compile) }
          end

          def load_hdf5(model, path)
            opened_hdf5(path) do |file|
              next LegacyWeights.new(model, file).load if file.legacy?

              WeightsFile.load(model, file.hdf5)
            end
          end

          def load_zipped(model, path)
            # This raises for a file from a later release.
            metadata = opened(path) { |zip| Metadata.read(zip, MAX_CONFIG_BYTES) }
            load = -> { WeightsFile.load(model, opened(path) { |zip| weights_in(zip, path) }) }
            # Only the gem writes classes, so a plain model needs no other program's config.
            return load.call unless metadata.key?("ruby_format") || RecordMeaning.matters?(model)

            json = opened(path) { |zip| zip.read("config.json", MAX_CONFIG_BYTES) }
            ModelConfig.read("config.json", json) { RecordMeaning.keeping(model, _1, &load) }
          end

          def model_in(archive, path, compile)
            upgrade = Upgrade.new(Metadata.read(archive, MAX_CONFIG_BYTES)["keras_version"])
            json = archive.read("config.json", MAX_CONFIG_BYTES)
            upgrade.explaining do
              model = ModelConfig.read("config.json", json) { build(upgrade.apply(_1), compile) }
              upgrade.finish(model)
              weights = WeightsFile.new(model, as_listed: true)
              Vocabularies.read(weights.layers, archive, most_bytes(path))
              weights.fill(weights_in(archive, path))
              model
            end
          end

          def weights_in(archive, path)
            RenamedPaths.new(archive.hdf5(WEIGHTS, most_bytes(path)))
          end

          def most_bytes(path) = MAX_CONFIG_BYTES + (File.size(path) * MAX_INFLATION)

          def compile_config(model)
            return unless model.optimizer

            Catalog.dump({optimizer: model.optimizer, **State.of(model).compilation.given})
          end

          def build(config, compile)
            model = ModelConfig.build(config)
            RecordMeaning.restore(model, config)
            compile_config = config["compile_config"]
            ModelConfig.compile(model, compile_config) if compile && compile_config&.any?
            model
          end
        end
      end
    end
  end
end
