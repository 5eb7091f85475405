# frozen_string_literal: true

require "json"
require_relative "weights_file"
require_relative "wiring"

module TensorFlow
  module Keras
    # A .keras file: a zip archive of config.json, metadata.json and model.weights.h5.
    module Archive
      # The release whose layout this writes.
      KERAS_VERSION = "3.16.0"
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
          config = JSON.generate({**Wiring.describe(model), "compile_config" => compile_config(model)}.compact)
          metadata = JSON.generate(keras_version: KERAS_VERSION, date_saved: Time.now.strftime("%F@%T"))
          weights = WeightsFile.new(model).bytes(model.optimizer)
          entries = [["metadata.json", metadata], ["config.json", config], ["model.weights.h5", weights]]
          Atomic.write(path, Native.zip(entries))
          path
        end

        def read(given, compile)
          path = ModelFile.resolve(given)
          raise InvalidArgumentError, "#{path} is a folder; Tf.load_model reads a SavedModel" if File.directory?(path)

          ModelFile.loading(path) do
            bytes = ModelFile.read(path)
            model = Scope.eagerly { build(Native.unzip(bytes, "config.json", MAX_CONFIG_BYTES), compile) }
            model.tap { WeightsFile.new(model).load(weights_in(bytes), model.optimizer) }
          end
        end

        def write_weights(model, path)
          model.input_specs
          ending_in(path, ".weights.h5").tap { |full| Atomic.write(full, WeightsFile.new(model).bytes(nil)) }
        end

        def read_weights(model, given)
          model.input_specs
          path = ModelFile.resolve(given)
          ModelFile.loading(path) do
            bytes = path.downcase.end_with?(".weights.h5") ? File.binread(path) : weights_in(ModelFile.read(path))
            WeightsFile.new(model).load(bytes, nil)
          end
        end

        private

        def ending_in(path, ending)
          full = File.expand_path(path)
          return full if full.downcase.end_with?(ending)

          raise InvalidArgumentError, "#{full} must end in #{ending}; for a SavedModel, use export"
        end

        def weights_in(bytes)
          Native.unzip(bytes, "model.weights.h5", MAX_CONFIG_BYTES + (bytes.bytesize * MAX_INFLATION))
        end

        def compile_config(model)
          model.optimizer && Catalog.dump({optimizer: model.optimizer, **model.trainer.compilation.given})
        end

        def build(json, compile)
          config = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)
          model = Wiring.layer(config)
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
