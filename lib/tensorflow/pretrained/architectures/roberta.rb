# frozen_string_literal: true

require_relative "bert"

module TensorFlow
  module Pretrained
    module Architectures
      # RoBERTa and XLM-R: BERT with other positions, one type of token and another head.
      class Roberta < Bert
        PREFIX = "roberta"
        LAST_LAYER = "classifier.out_proj"
        HEAD = %w[classifier.dense].freeze
        DEFAULTS = Bert::DEFAULTS.merge("vocab_size" => 50_265, "pad_token_id" => 1).freeze

        def classifier_name
          "#{"XLM" if @config["model_type"] == "xlm-roberta"}RobertaForSequenceClassification"
        end

        def input_names = super - ["token_type_ids"]
        def max_tokens = super - padding_id - 1

        private

        def token_types(inputs) = ops.zeros_like(inputs["input_ids"])

        # Padding has its own id as its position, and the other tokens count on from there.
        def positions(ids)
          counts = ops.cast(ops.not_equal(ids, padding_id), :int32)
          (ops.cumsum(counts, axis: 1) * counts) + padding_id
        end

        def head(first, classes)
          x = @wiring.dropout(first, head_dropout)
          x = @wiring.dense("classifier.dense", x, @sizes.width, activation: "tanh")
          @wiring.dense(LAST_LAYER, @wiring.dropout(x, head_dropout), classes)
        end
      end
    end
  end
end
