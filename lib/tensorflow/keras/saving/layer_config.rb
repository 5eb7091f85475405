# frozen_string_literal: true

require_relative "custom_object"
require_relative "inner_layers"
require_relative "shared_layers"

module TensorFlow
  module Keras
    module Saving
      # A layer's or a model's entry in a config: its class and its settings.
      module LayerConfig
        # What a file may name beside the classes of Layers.
        MODELS = {
          "Sequential" => Sequential, "Functional" => Functional, "Model" => Functional,
          "FeatureSpace" => FeatureSpace
        }.freeze

        class << self
          def write(layer)
            refuse_activation_with_weights(layer)
            described = Catalog.describe(layer)
            registered = described["module"].nil?
            entries = registered ? BuildConfig.entry(layer) : State.of(layer).file_entries
            described.merge(entries, SharedLayers.label(layer))
          end

          # As `make`, for an entry of a file.
          def read(described)
            make(described)
          rescue NotFoundError => e
            name = described.dig("config", "name") || described["name"]
            message = "layer #{name.inspect} cannot be loaded"
            raise UnimplementedError, "#{message}: #{e.message}", cause: nil
          end

          def make(described)
            home = described.fetch("module", "keras").to_s
            return Operations::Node.read(described) if Operations::Table.module?(home)

            SharedLayers.find_or_make(described) do
              found = Registry.find(described)
              found ? make_registered(found, described) : make_built_in(described, home)
            end
          end

          private

          # A layer does not hold the weights of its activation, so they would come back random.
          def refuse_activation_with_weights(layer)
            activation = State.of(layer)[:activation]
            return unless activation.is_a?(Layer) && (activation.weights - layer.weights).any?

            raise UnimplementedError, "#{activation.name} has weights, so a .keras file cannot " \
                                      "hold it as an activation; make it a layer of the model"
          end

          def make_built_in(described, home)
            model_class = MODELS[described["class_name"]] if Registry::KERAS_MODULE.match?(home)
            model_class&.from_config(described.fetch("config")) ||
              Layers.built_in(described)
          end

          def make_registered(found, described)
            unless found.is_a?(Class) && found < Layer
              Backend.invalid!("#{Registry.name_in(described).inspect} must be a class of layer, " \
                               "got #{found.inspect}")
            end

            layer = CustomObject.read(found, described)
            WeightsFile.note_class_name(layer, described["class_name"])
            BuildConfig.start(layer, described)
            layer
          end
        end
      end
    end
  end
end
