# frozen_string_literal: true

require "json"
require_relative "layer_config"
require_relative "shared_layers"

module TensorFlow
  module Keras
    module Saving
      # Makes and compiles a model from the JSON in its file.
      module ModelConfig
        # What a config of the wrong structure causes.
        MALFORMED = [JSON::ParserError, EncodingError, KeyError, TypeError, NoMethodError,
                     ArgumentError, RangeError, ZeroDivisionError].freeze

        class << self
          # Runs the block, which reads the config that its file calls `name`.
          def checking(name, &)
            Dispatch::Scope.eagerly(&)
          rescue *MALFORMED => e
            detail = e.message.lines.first.strip[0, 200]
            raise DataLossError, "its #{name} is not as Keras writes it (#{detail})"
          end

          def parse(json) = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)

          def build(config)
            model = SharedLayers.reusing { LayerConfig.read(config) }
            model.is_a?(Model) ? model : Backend.invalid!("it holds a #{model.class}, and no model")
          end

          def compile(model, config)
            loss = revive(config["loss"], Losses)
            metrics = revive(config["metrics"], Metrics)
            weighted_metrics = revive(config["weighted_metrics"], Metrics)
            optimizer, loss_weights = config.values_at("optimizer", "loss_weights")
            model.compile(optimizer:, loss:, loss_weights:, metrics:, weighted_metrics:)
          rescue NotFoundError, UnimplementedError => e
            message = "#{e.message}; pass compile: false to load the model alone"
            raise UnimplementedError, message, cause: nil
          end

          private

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
