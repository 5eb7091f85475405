# frozen_string_literal: true

require_relative "legacy_compile_config"
require_relative "legacy_config"
require_relative "legacy_file"
require_relative "legacy_weights"
require_relative "model_config"
require_relative "upgrade"
require_relative "weight_budget"

module TensorFlow
  module Keras
    module Saving
      # Makes the model that a LegacyFile holds.
      class LegacyModel
        # Its weights may take `most_bytes` once they are unpacked.
        def initialize(file, most_bytes)
          @file = file
          @most_bytes = most_bytes
          @upgrade = Upgrade.new(file.version)
        end

        def read(compile)
          check_contents
          model = WeightBudget.within(weight_count) { @upgrade.explaining { build } }
          compile_model(model) if compile && @file.training_config
          LegacyWeights.new(model, @file).fill
          model
        end

        private

        def check_contents
          unless @file.model_config
            Backend.invalid!("it is an HDF5 file without a Keras model; if it holds weights, " \
                             "make their model and call load_weights")
          end
          return if @file.version.to_i >= 2

          raise UnimplementedError, "Keras 1 wrote it, whose layers had other settings; " \
                                    "load it with Keras 2 in Python, and save it again"
        end

        def weight_count
          count = @file.weight_count
          return count if count * 4 <= @most_bytes

          raise DataLossError, "it declares #{count} numbers, far more than its size can hold"
        end

        def build
          model = ModelConfig.read("model_config", @file.model_config) do |config|
            ModelConfig.build(@upgrade.apply(LegacyConfig.apply(config)))
          end
          raise UnimplementedError, "it does not give the shape of its input" unless model.built?

          @upgrade.finish(model)
          model
        end

        def compile_model(model)
          ModelConfig.read("training_config", @file.training_config) do |config|
            outputs = State.of(model).output_names(nil)
            outputs = [] if @file.keras3? || outputs.one?
            config = LegacyCompileConfig.apply(LegacyConfig.apply(config), outputs)
            ModelConfig.compile(model, @upgrade.apply(config))
          end
        end
      end
    end
  end
end
