# frozen_string_literal: true

require_relative "text_encoder"

module TensorFlow
  module Pretrained
    module Architectures
      # BERT, of which MiniLM and E5 are smaller kinds.
      class Bert < TextEncoder
        PREFIX = "bert"
        LAST_LAYER = "classifier"
        HEAD = %w[bert.pooler].freeze
        DEFAULTS = {
          "vocab_size" => 30_522, "hidden_size" => 768, "intermediate_size" => 3072,
          "num_attention_heads" => 12, "num_hidden_layers" => 12, "hidden_act" => "gelu",
          "hidden_dropout_prob" => 0.1, "attention_probs_dropout_prob" => 0.1,
          "max_position_embeddings" => 512, "type_vocab_size" => 2, "layer_norm_eps" => 1e-12,
          "pad_token_id" => 0
        }.freeze
        PROJECTIONS = %w[self.query self.key self.value output.dense].freeze

        def classifier_name = "BertForSequenceClassification"
        def input_names = [*super, "token_type_ids"]

        private

        def sizes
          width = @config.count("hidden_size")
          Sizes.new(width:, hidden: @config.count("intermediate_size"),
                    heads: @config.divisor("num_attention_heads", width),
                    blocks: @config.count("num_hidden_layers"),
                    activation: @config.choice("hidden_act", ACTIVATIONS),
                    epsilon: @config.rate("layer_norm_eps"),
                    dropout: @config.rate("hidden_dropout_prob"),
                    attention_dropout: @config.rate("attention_probs_dropout_prob"))
        end

        def embeddings(inputs)
          [*words_and_positions(inputs["input_ids"]),
           look_up("token_type", "type_vocab_size", token_types(inputs))]
        end

        def token_types(inputs) = inputs["token_type_ids"]

        def block_names(index)
          block = "#{prefix}.encoder.layer.#{index}"
          BlockNames.new(attention: PROJECTIONS.map { |part| "#{block}.attention.#{part}" },
                         first_norm: "#{block}.attention.output.LayerNorm",
                         wide: "#{block}.intermediate.dense", narrow: "#{block}.output.dense",
                         last_norm: "#{block}.output.LayerNorm")
        end

        def head(first, classes)
          pooled = @wiring.dense("bert.pooler.dense", first, @sizes.width, activation: "tanh")
          @wiring.dense(LAST_LAYER, @wiring.dropout(pooled, head_dropout), classes)
        end

        def head_dropout
          @config.key?("classifier_dropout") ? @config.rate("classifier_dropout") : @sizes.dropout
        end
      end
    end
  end
end
