# frozen_string_literal: true

require_relative "keras2"
require_relative "recurrent_masks"

module TensorFlow
  module Keras
    module Saving
      # Rewrites the config of a file from an earlier release of Keras as the present one has it.
      class Upgrade
        RENAMED = {
          "OrthogonalInitializer" => "Orthogonal", "IdentityInitializer" => "Identity"
        }.freeze
        # Lists that Keras wraps, to remember their Python type.
        WRAPPED = %w[__numpy__ __tensor__ __tuple__].freeze
        # For these, only the author of a model can have put `training: false` in a call.
        NO_TRAINING_DEFAULT = %w[BatchNormalization Functional Model Sequential].freeze

        # `version` is the "keras_version" of the file, or nil.
        def initialize(version)
          @release = version.to_s.match(/\A(\d+)\.(\d+)/)&.captures&.map(&:to_i)
        end

        # Runs the block. Where a file of Keras 2 fails in it, the error says what to do.
        def explaining
          yield
        rescue Error => e
          raise unless keras2?

          advice = "Keras #{@release.join(".")} wrote it; export it as a SavedModel in Python"
          raise e.exception("#{e.message} (#{advice})"), cause: nil
        end

        # Inner objects come first. Calls keep their constants whole, since those have dtypes.
        def apply(value)
          return value.map { |item| apply(item) } if value.is_a?(Array)
          return value unless value.is_a?(Hash)
          return apply(value.dig("config", "value")) if WRAPPED.include?(value["class_name"])

          value = value.to_h { |key, item| [key, key == "inbound_nodes" ? item : apply(item)] }
          value["class_name"] && value["config"].is_a?(Hash) ? object(value) : value
        end

        # For what a config cannot say.
        def finish(model)
          RecurrentMasks.pass_on(model) if before?(3, 16)
        end

        private

        def keras2? = before?(3, 0)
        def before?(*release) = !@release.nil? && (@release <=> release).negative?

        def object(described)
          described["class_name"] = RENAMED.fetch(described["class_name"], described["class_name"])
          # Metrics wrote a null for the default dtype.
          described["config"].delete("dtype") if described["config"]["dtype"].nil?
          unwrap_ends(described["config"]) if before?(3, 16)
          return Keras2.upgrade(described) if keras2?

          drop_training_defaults(described) if before?(3, 14)
          described
        end

        # A model's only input or output was written as a list of one.
        def unwrap_ends(config)
          %w[input_layers output_layers].each do |side|
            config[side] = config[side].first if config[side] in [[String, Integer, Integer]]
          end
        end

        # A layer's default of `training: false` was stored with each call, and `fit` overrode it.
        def drop_training_defaults(described)
          return if NO_TRAINING_DEFAULT.include?(described["class_name"])

          described["inbound_nodes"]&.each do |call|
            call["kwargs"].delete("training") if call["kwargs"]["training"] == false
          end
        end
      end
    end
  end
end
