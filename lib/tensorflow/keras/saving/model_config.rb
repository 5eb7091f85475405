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
            raise if from_own_code?(e)

            detail = e.message.lines.first.strip[0, 200]
            raise DataLossError, "its #{name} is not as Keras writes it (#{detail})"
          end

          def parse(json) = JSON.parse(json.force_encoding(Encoding::UTF_8).scrub, allow_nan: true)

          def build(config)
            model = SharedLayers.reusing { LayerConfig.read(config) }
            Backend.invalid!("it holds a #{model.class}, and no model") unless model.is_a?(Model)

            InnerLayers.restore(model, config)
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

          # A mistake in a registered class is no fault of the file.
          def from_own_code?(error)
            return false if error in JSON::ParserError | EncodingError

            files = (error.backtrace_locations || []).map(&:path)
            within_load = files.take_while { |file| file != __FILE__ }
            !within_load.all? { _1.start_with?(File.dirname(Declaration::FOLDER), "<internal:") }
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
