# frozen_string_literal: true

require_relative "pooling"

module TensorFlow
  module Pretrained
    # What sentence-transformers does before and after a network, as a model's files ask.
    class SentenceSettings
      FILE = "config_sentence_transformers.json"

      # `prompt` goes before each text, or is nil. A classifier has no `pooling`.
      attr_reader :prompt, :pooling

      # A new head takes the place of all that the files put after the network.
      def initialize(checkpoint, head:, new_head:)
        @folder = checkpoint.folder
        @settings = (checkpoint.json(FILE) unless new_head) || {}
        @pooling = Pooling.new(checkpoint) unless head
        check_modules(checkpoint) if head && !new_head
        refuse("truncate_dim") if @settings["truncate_dim"]
        @prompt = default_prompt
        refuse("a prompt that its pooling leaves out") if @prompt && !pools_prompt?
      end

      # A cross-encoder's scores for these logits.
      def scores(logits, config)
        name = activation(config)
        case name
        when nil, /\Atorch\..*\bSigmoid\z/ then logits.map { |logit| Labels.sigmoid(logit) }
        when /\Atorch\..*\bIdentity\z/ then logits
        when /\Atorch\..*\bTanh\z/ then logits.map { |logit| ::Math.tanh(logit) }
        else refuse("the activation #{name}")
        end
      end

      private

      def pools_prompt? = @pooling.nil? || @pooling.includes_prompt

      # Each release has kept it in another place.
      def activation(config)
        nested = config["sentence_transformers"]
        @settings["activation_fn"] || (nested["activation_fn"] if nested.is_a?(Hash)) ||
          config["sbert_ce_default_activation_function"]
      end

      def default_prompt
        name = @settings["default_prompt_name"] or return
        prompts = @settings["prompts"]
        prompt = prompts[name] if prompts.is_a?(Hash)
        raise DataLossError, "#{FILE} lacks its prompt #{name.inspect}" unless prompt.is_a?(String)

        prompt unless prompt.empty?
      end

      def check_modules(checkpoint)
        others = (Pooling.modules_of(checkpoint) || []) - ["Transformer"]
        refuse("a classifier's head and also the modules #{others.join(", ")}") if others.any?
      end

      def refuse(what)
        raise UnimplementedError, "#{@folder} has #{what}, which the gem does not implement"
      end
    end
    private_constant :SentenceSettings
  end
end
