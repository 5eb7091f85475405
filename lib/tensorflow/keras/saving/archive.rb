# frozen_string_literal: true

require "json"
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
        # The release whose layout this writes.
        KERAS_VERSION = "3.16.0"
        WEIGHTS = "model.weights.h5"
        MAX_CONFIG_BYTES = 64 << 20
        # Keras does not compress, and trained weights barely can be.
        MAX_INFLATION = 100
        # What a config of the wrong structure causes.
        MALFORMED = [JSON::ParserError, EncodingError, KeyError, TypeError, NoMethodError,
                     ArgumentError, RangeError, ZeroDivisionError].freeze

        class << self
          def write(model, path)
            path = ending_in(path, ".keras")
            State.of(model).require_built
            RecurrentMasks.warn_of_loss(model)
            described = SharedLayers.label(model, LayerConfig.write(model))
            described = {**described, "compile_config" => compile_config(model)}.compact
            config = JSON.generate(described, allow_nan: true)
            date_saved = Time.now.strftime("%F@%T")
            metadata = JSON.generate(keras_version: KERAS_VERSION, date_saved:)
            weights = WeightsFile.new(model)
            entries = [["metadata.json", [metadata]], ["config.json", [config]],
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
              opened(path) { |archive| model_in(archive, path, compile) }
            end
          end

          def write_weights(model, path)
            State.of(model).require_built
            path = ending_in(path, ".weights.h5")
            pieces = WeightsFile.new(model).pieces(nil)
            Files::Atomic.file(path) { |draft| Native.write_pieces(draft, pieces) }
            path
          end

          def read_weights(model, given)
            State.of(model).require_built
            path = Formats::ModelFile.resolve(given)
            Formats::ModelFile.loading(path) do
              alone = [path, File.path(given)].any? { |name| ends_in?(name, ".weights.h5") }
              file = alone ? Native::Hdf5.new(path) : opened(path) { |zip| weights_in(zip, path) }
              WeightsFile.new(model).load(file)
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

          def model_in(archive, path, compile)
            json = archive.read("config.json", MAX_CONFIG_BYTES)
            upgrade = Upgrade.new(version_in(archive))
            upgrade.explaining do
              model = Dispatch::Scope.eagerly { build(json, upgrade, compile) }
              upgrade.finish(model)
              weights = WeightsFile.new(model, as_listed: true)
              Vocabularies.read(weights.layers, archive, most_bytes(path))
              weights.fill(weights_in(archive, path))
              model
            end
          end

          # A file that does not say is read as one of the present release.
          def version_in(archive)
            JSON.parse(archive.read("metadata.json", MAX_CONFIG_BYTES))["keras_version"]
          rescue NotFoundError, DataLossError, *MALFORMED
            nil
          end

          def weights_in(archive, path)
            RenamedPaths.new(archive.hdf5(WEIGHTS, most_bytes(path)))
          end

          def most_bytes(path) = MAX_CONFIG_BYTES + (File.size(path) * MAX_INFLATION)

          def compile_config(model)
            return unless model.optimizer

            Catalog.dump({optimizer: model.optimizer, **State.of(model).compilation.given})
          end

          def build(json, upgrade, compile)
            config = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)
            config = upgrade.apply(config)
            model = SharedLayers.reusing { LayerConfig.read(config) }
            Backend.invalid!("it holds a #{model.class}, and no model") unless model.is_a?(Model)

            compile_config = config["compile_config"]
            compile_from(model, compile_config) if compile && compile_config&.any?
            model
          rescue *MALFORMED => e
            detail = e.message.lines.first.strip[0, 200]
            raise DataLossError, "its config.json is not as Keras 3 writes it (#{detail})"
          end

          def compile_from(model, config)
            loss = revive(config["loss"], Losses)
            metrics = revive(config["metrics"], Metrics)
            weighted_metrics = revive(config["weighted_metrics"], Metrics)
            optimizer, loss_weights = config.values_at("optimizer", "loss_weights")
            model.compile(optimizer:, loss:, loss_weights:, metrics:, weighted_metrics:)
          rescue NotFoundError, UnimplementedError => e
            message = "#{e.message}; pass compile: false to load the model alone"
            raise UnimplementedError, message, cause: nil
          end

          # Turns each config into an object of `home`, such as Losses. Names stay names.
          def revive(value, home)
            return value.map { |item| revive(item, home) } if value.is_a?(Array)
            return value unless value.is_a?(Hash)
            return home.get(value) if value.key?("class_name")

            value.transform_values { |item| revive(item, home) }
          end
        end
      end
    end
  end
end
