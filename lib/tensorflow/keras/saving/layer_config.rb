# frozen_string_literal: true

require_relative "shared_layers"

module TensorFlow
  module Keras
    module Saving
      # A layer's or a model's entry in a config: its class and its settings.
      module LayerConfig
        # The models that a file may name.
        MODELS = {
          "Sequential" => Sequential, "Functional" => Functional, "Model" => Functional
        }.freeze

        class << self
          def write(layer) = Catalog.describe(layer).merge(State.of(layer).file_entries)

          def read(described)
            home = described.fetch("module", "keras").to_s
            return Operations::Node.read(described) if Operations::Table.module?(home)

            model_class = MODELS[described["class_name"]] if home.start_with?("keras")
            SharedLayers.find_or_make(described) do
              model_class&.from_config(described.fetch("config")) || Layers.get(described)
            end
          rescue NotFoundError => e
            name = described.dig("config", "name") || described["name"]
            message = "layer #{name.inspect} cannot be loaded"
            raise UnimplementedError, "#{message}: #{e.message}", cause: nil
          end
        end
      end
    end
  end
end
