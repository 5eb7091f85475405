# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # How sentence-transformers makes one embedding of the states of a text's tokens. For a model
    # that has none of its files, that is their mean.
    class Pooling
      FOLDER = "1_Pooling"
      # The older form of its config has a flag for each mode.
      FLAGS = {"cls_token" => "cls", "max_tokens" => "max", "mean_tokens" => "mean",
               "mean_sqrt_len_tokens" => "mean_sqrt_len_tokens",
               "weightedmean_tokens" => "weightedmean", "lasttoken" => "lasttoken"}.freeze
      MODES = %w[cls max mean mean_sqrt_len_tokens].freeze
      CHAINS = [%w[Transformer Pooling], %w[Transformer Pooling Normalize]].freeze
      BELOW_ANY_STATE = -1e9

      # The name of each of the model's modules, or nil without modules.json.
      def self.modules_of(checkpoint)
        checkpoint.json("modules.json", Array)&.map do |entry|
          type = entry["type"].to_s if entry.is_a?(Hash)
          type&.start_with?("sentence_transformers.") ? type.split(".").last : type.inspect
        end
      end

      # Whether the tokens of a prompt count, as those of the text do.
      attr_reader :includes_prompt

      def initialize(checkpoint)
        @folder = checkpoint.folder
        modules = Pooling.modules_of(checkpoint)
        refuse("the modules #{modules.join(", ")}") if modules && !CHAINS.include?(modules)
        settings = modules ? settings_of(checkpoint) : {}
        @normalizes = modules&.include?("Normalize")
        @includes_prompt = settings.fetch("include_prompt", true)
        @modes = modes_of(settings)
        refuse("the pooling #{(@modes - MODES).join(", ")}") if (@modes - MODES).any?
      end

      # Takes and gives KerasTensors.
      def call(states, mask)
        weights = ops.expand_dims(ops.cast(mask, :float), -1)
        parts = @modes.map { |mode| pool(mode, states, weights) }
        pooled = parts.one? ? parts.first : ops.concatenate(parts, axis: -1)
        @normalizes ? Keras::Layers::UnitNormalization.new.call(pooled) : pooled
      end

      private

      def ops = Keras::Ops

      def settings_of(checkpoint)
        place = checkpoint.json("modules.json", Array)[1]["path"]
        refuse("its pooling in #{place.inspect}") unless place == FOLDER
        checkpoint.json("#{FOLDER}/config.json") or
          raise NotFoundError, "#{@folder} has no #{FOLDER}/config.json, which modules.json names"
      end

      def modes_of(settings)
        named = Array(settings["pooling_mode"])
        flagged = FLAGS.select { |flag, _| settings["pooling_mode_#{flag}"] }.values
        [named, flagged, ["mean"]].find(&:any?)
      end

      def pool(mode, states, weights)
        return states[true, 0] if mode == "cls"
        return ops.max(states + ((1 - weights) * BELOW_ANY_STATE), axis: 1) if mode == "max"

        count = ops.maximum(ops.sum(weights, axis: 1), 1.0)
        ops.sum(states * weights, axis: 1) / (mode == "mean" ? count : ops.sqrt(count))
      end

      def refuse(what)
        raise UnimplementedError, "#{@folder} has #{what}; the gem implements a Transformer, a " \
                                  "Pooling (#{MODES.join(", ")}) and a Normalize, in that order"
      end
    end
    private_constant :Pooling
  end
end
