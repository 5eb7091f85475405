# frozen_string_literal: true

require "json"
require_relative "shared_layers"
require_relative "weights_file"
require_relative "wiring"

module TensorFlow
  module Keras
    # A .keras file: a zip archive of config.json, metadata.json and model.weights.h5.
    module Archive
      # The release whose layout this writes.
      KERAS_VERSION = "3.16.0"
      WEIGHTS = "model.weights.h5"
      MAX_CONFIG_BYTES = 64 << 20
      # Keras does not compress, and trained weights barely can be.
      MAX_INFLATION = 100
      # What a config of the wrong structure causes.
      MALFORMED = [JSON::ParserError, EncodingError, KeyError, TypeError, NoMethodError, ArgumentError, RangeError,
                   ZeroDivisionError].freeze

      class << self
        def write(model, path)
          path = ending_in(path, ".keras")
          model.input_specs
          described = SharedLayers.label(model, Wiring.describe(model))
          config = JSON.generate({**described, "compile_config" => compile_config(model)}.compact)
          metadata = JSON.generate(keras_version: KERAS_VERSION, date_saved: Time.now.strftime("%F@%T"))
          weights = WeightsFile.new(model).pieces(model.optimizer)
          entries = [["metadata.json", [metadata]], ["config.json", [config]], [WEIGHTS, weights]]
          Files::Atomic.file(path) { |draft| Native::Zip.write(draft, entries) }
          path
        end

        def read(given, compile)
          path = Formats::ModelFile.resolve(given)
          raise InvalidArgumentError, "#{path} is a folder; Tf.load_model reads a SavedModel" if File.directory?(path)

          Formats::ModelFile.loading(path) do
            opened(path) do |archive|
              model = Dispatch::Scope.eagerly { build(archive.read("config.json", MAX_CONFIG_BYTES), compile) }
              WeightsFile.new(model).fill(weights_in(archive, path))
              model
            end
          end
        end

        def write_weights(model, path)
          model.input_specs
          path = ending_in(path, ".weights.h5")
          pieces = WeightsFile.new(model).pieces(nil)
          Files::Atomic.file(path) { |draft| Native.write_pieces(draft, pieces) }
          path
        end

        def read_weights(model, given)
          model.input_specs
          path = Formats::ModelFile.resolve(given)
          Formats::ModelFile.loading(path) do
            alone = [path, File.path(given)].any? { |name| ends_in?(name, ".weights.h5") }
            file = alone ? Native::Hdf5.new(path) : opened(path) { |archive| weights_in(archive, path) }
            WeightsFile.new(model).load(file)
          end
        end

        private

        def ends_in?(path, ending) = path.b.downcase.end_with?(ending)

        def ending_in(path, ending)
          full = Files::Paths.full(path)
          return full if ends_in?(full, ending)

          raise InvalidArgumentError, "#{full} must end in #{ending}; for a SavedModel, use export"
        end

        def opened(path)
          Formats::ModelFile.read(path, Formats::ModelFile::HEAD_BYTES) # Names a file of another kind.
          archive = Native::Zip.new(path)
          yield archive
        ensure
          archive&.close
        end

        def weights_in(archive, path) = archive.hdf5(WEIGHTS, MAX_CONFIG_BYTES + (File.size(path) * MAX_INFLATION))

        def compile_config(model)
          model.optimizer && Catalog.dump({optimizer: model.optimizer, **model.trainer.compilation.given})
        end

        def build(json, compile)
          config = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)
          model = SharedLayers.reusing { Wiring.layer(config) }
          raise InvalidArgumentError, "it holds a #{model.class}, and no model" unless model.is_a?(Model)

          compile && config["compile_config"]&.any? ? compiled(model, config["compile_config"]) : model
        rescue *MALFORMED => e
          raise DataLossError, "its config.json is not as Keras 3 writes it (#{e.message.lines.first.strip[0, 200]})"
        end

        def compiled(model, config)
          loss = revive(config["loss"]) { Losses.get(_1) }
          metrics, weighted_metrics = revive(config.values_at("metrics", "weighted_metrics")) { Metrics.get(_1) }
          optimizer, loss_weights = config.values_at("optimizer", "loss_weights")
          model.compile(optimizer:, loss:, loss_weights:, metrics:, weighted_metrics:)
        rescue NotFoundError, UnimplementedError => e
          raise UnimplementedError, "#{e.message}; pass compile: false to load the model alone", cause: nil
        end

        # Names stay names; only an object's config is turned into the object.
        def revive(value, &)
          return value.map { |item| revive(item, &) } if value.is_a?(Array)
          return value unless value.is_a?(Hash)

          value.key?("class_name") ? yield(value) : value.transform_values { |item| revive(item, &) }
        end
      end
    end
    private_constant :Archive
  end
end
