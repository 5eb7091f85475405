# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Rewrites the config of a legacy .h5 file as a .keras file of the same release would have it.
      # Upgrade does the rest.
      module LegacyConfig
        class << self
          # Inner objects come first.
          def apply(value)
            case value
            in Array then value.map { |item| apply(item) }
            in Hash then rewrite(value.transform_values { |item| apply(item) })
            else value
            end
          end

          private

          def rewrite(hash)
            return hash["value"] if hash["type"] == "ndarray"
            return hash["items"] if hash.key?("class_name") && hash.key?("items")
            return sequential(hash) if hash["class_name"] == "Sequential"
            return hash unless hash["class_name"] && hash["config"].is_a?(Hash)

            operation?(hash) ? {"module" => home_of_operation(hash), **hash} : hash
          end

          # Until Keras 2.2.2 its config was just the list of its layers.
          def sequential(described)
            config = described.fetch("config")
            config = {"layers" => config} if config.is_a?(Array)
            layers = config.fetch("layers")
            input = input_for(layers.first) unless layers.dig(0, "class_name") == "InputLayer"
            described.merge("config" => config.merge("layers" => [input, *layers].compact))
          end

          # Until TensorFlow 2.3 the first layer held the input's shape, and no InputLayer did.
          def input_for(first)
            config = first&.fetch("config")
            return unless config
            return input_for(config["layers"].first) if config.key?("layers")
            return unless config["batch_input_shape"]

            name = "#{config["name"].delete_suffix("_input")}_input"
            settings = config.slice("batch_input_shape", "dtype").merge("name" => name)
            {"class_name" => "InputLayer", "config" => settings}
          end

          # Keras 3 wrote no module here, though `x + y` and the layer Add have one class name.
          def operation?(described)
            return false if described["config"].key?("trainable")

            described.dig("inbound_nodes", 0).is_a?(Hash) && home_of_operation(described)
          end

          def home_of_operation(described)
            Operations::Table.entries.find { _1.class_name == described["class_name"] }&.home
          end
        end
      end
    end
  end
end
