# frozen_string_literal: true

require_relative "text_encoder"

module TensorFlow
  module Pretrained
    module Architectures
      # DistilBERT. Its file has the table of positions even where that is of sines.
      class DistilBert < TextEncoder
        PREFIX = "distilbert"
        LAST_LAYER = "classifier"
        HEAD = %w[pre_classifier].freeze
        DEFAULTS = {
          "vocab_size" => 30_522, "dim" => 768, "hidden_dim" => 3072, "n_heads" => 12,
          "n_layers" => 6, "activation" => "gelu", "dropout" => 0.1, "attention_dropout" => 0.1,
          "seq_classif_dropout" => 0.2, "max_position_embeddings" => 512, "pad_token_id" => 0
        }.freeze

        def classifier_name = "DistilBertForSequenceClassification"

        private

        def sizes
          width = @config.count("dim")
          Sizes.new(width:, hidden: @config.count("hidden_dim"),
                    heads: @config.divisor("n_heads", width), blocks: @config.count("n_layers"),
                    activation: @config.choice("activation", ACTIVATIONS), epsilon: 1e-12,
                    dropout: @config.rate("dropout"),
                    attention_dropout: @config.rate("attention_dropout"))
        end

        def embeddings(inputs) = words_and_positions(inputs["input_ids"])
        def drop_after_attention(x) = x

        def block_names(index)
          block = "#{prefix}.transformer.layer.#{index}"
          BlockNames.new(attention: %w[q k v out].map { |part| "#{block}.attention.#{part}_lin" },
                         first_norm: "#{block}.sa_layer_norm",
                         wide: "#{block}.ffn.lin1", narrow: "#{block}.ffn.lin2",
                         last_norm: "#{block}.output_layer_norm")
        end

        def head(first, classes)
          x = @wiring.dense("pre_classifier", first, @sizes.width, activation: "relu")
          x = @wiring.dropout(x, @config.rate("seq_classif_dropout"))
          @wiring.dense(LAST_LAYER, x, classes)
        end
      end
    end
  end
end
