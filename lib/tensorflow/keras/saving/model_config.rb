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
          # Yields the config in the JSON that its file calls `name`.
          #
          # One that names a class or a lambda of the program's runs that code, whose mistakes are
          # no fault of the file. So its errors stay as they are.
          def read(name, json)
            config = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)
            Dispatch::Scope.eagerly { yield config }
          rescue *MALFORMED => e
            raise if names_own_code?(config)

            detail = e.message.lines.first.strip[0, 200]
            raise DataLossError, "its #{name} is not as Keras writes it (#{detail})"
          end

          def build(config)
            model = SharedLayers.reusing { LayerConfig.read(config) }
            Backend.invalid!("it holds a #{model.class}, and no model") unless model.is_a?(Model)

            InnerLayers.restore(model, config[LayerRecords::KEY] || {})
            model
          end

          def compile(model, config)
            loss = revive(config["loss"], Losses)
            metrics = revive(config["metrics"], Metrics)
            weighted_metrics = revive(config["weighted_metrics"], Metrics)
            optimizer, loss_weights = config.values_at("optimizer", "loss_weights")
            model.compile(optimizer:, loss:, loss_weights:, metrics:, weighted_metrics:)
          rescue NotFoundError, UnimplementedError, ArgumentError => e
            # A `compile` of its own may take other parameters.
            raise if e.is_a?(ArgumentError) && model.class.instance_method(:compile).owner == Model

            message = "#{e.message}; pass compile: false to load the model alone"
            raise UnimplementedError, message, cause: nil
          end

          private

          def names_own_code?(value)
            case value
            when String then Registry[value]
            when Array then value.any? { |item| names_own_code?(item) }
            when Hash then Registry.find(value) || names_own_code?(value.values)
            end
          end

          # Turns each config into an object of `home`, such as Losses. Names stay names.
          def revive(value, home)
            return value.map { |item| revive(item, home) } if value.is_a?(Array)
            return value unless value.is_a?(Hash)
            return value.transform_values { revive(_1, home) } unless value.key?("class_name")

            Registry.find(value) ? CustomObject.revive(value) : home.get(value)
          end
        end
      end
    end
  end
end
