# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Rewrites the training_config of a legacy .h5 file as the compile_config of a .keras file.
      module LegacyCompileConfig
        class << self
          # `outputs` has their names, if the file is of Keras 2 and its model has several.
          def apply(config, outputs)
            lists = config.slice("metrics", "weighted_metrics").transform_values do |given|
              for_each_output(metrics(given, outputs), outputs)
            end
            optimizer = optimizer(config.fetch("optimizer_config"))
            config.slice("loss", "loss_weights").merge(lists, "optimizer" => optimizer)
          end

          private

          def optimizer(described)
            class_name = described.fetch("class_name").delete_prefix("Custom>")
            config = described.fetch("config").transform_keys("lr" => "learning_rate").compact
            decay = config.delete("decay")
            # For Nadam both were the pace of its momentum's warm-up, which is now fixed.
            config.delete("schedule_decay")
            if decay&.positive? && class_name != "Nadam"
              config["learning_rate"] = decaying(config.fetch("learning_rate"), decay)
            end
            {"class_name" => class_name, "config" => config}
          end

          # The rate was divided by 1 + decay * step.
          def decaying(rate, decay)
            config = {"initial_learning_rate" => rate, "decay_steps" => 1, "decay_rate" => decay}
            {"class_name" => "InverseTimeDecay", "config" => config}
          end

          def metrics(value, outputs)
            return value.map { |item| metrics(item, outputs) } if value.is_a?(Array)
            return value unless value.is_a?(Hash)
            return metric(value, outputs) if value.key?("class_name")

            value.transform_values { |item| metrics(item, outputs) }
          end

          # Once a model had run, the name of each metric started with that of its output, and one
          # that was given by name was stored in a wrapper.
          def metric(described, outputs)
            config = described.fetch("config")
            output = outputs.find { |name| config["name"]&.start_with?("#{name}_") }
            config["name"] = config["name"].delete_prefix("#{output}_") if output
            return described unless described["class_name"] == "MeanMetricWrapper"

            {"class_name" => config.fetch("fn"), "config" => config.slice("name")}
          end

          # In Keras 2 a flat list applied to every output.
          def for_each_output(metrics, outputs)
            flat = metrics.is_a?(Array) && metrics.none?(Array)
            flat && outputs.any? ? [metrics] * outputs.size : metrics
          end
        end
      end
    end
  end
end
