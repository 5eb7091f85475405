# frozen_string_literal: true

require_relative "config"

module TensorFlow
  module Pretrained
    module Architectures
      # What BERT and its kin share: tables of embeddings, and then blocks of attention.
      #
      # A subclass has DEFAULTS for what config.json may leave out, and `sizes`, `embeddings`,
      # `block_names` and `head`.
      class TextEncoder
        # `hidden` is the width of a block's inner layer.
        Sizes = Struct.new(:width, :hidden, :heads, :blocks, :activation, :epsilon, :dropout,
                           :attention_dropout, keyword_init: true)
        # `attention` has the names of its four projections.
        BlockNames = Struct.new(:attention, :first_norm, :wide, :narrow, :last_norm,
                                keyword_init: true)
        EXACT_ACTIVATIONS = %w[gelu relu silu swish tanh].freeze
        APPROXIMATE_GELUS = %w[gelu_new gelu_fast gelu_pytorch_tanh].freeze
        ACTIVATIONS = (EXACT_ACTIVATIONS + APPROXIMATE_GELUS).freeze
        # The settings that are implemented only at this value.
        FIXED = {"position_embedding_type" => "absolute", "is_decoder" => false,
                 "add_cross_attention" => false}.freeze

        def initialize(config, wiring)
          @config = Config.new(config, self.class::DEFAULTS, FIXED)
          @wiring = wiring
          @sizes = sizes
        end

        # Without `classes`, the block pools the last states, given them and the mask.
        def build(classes)
          inputs = input_names.to_h { [_1, Keras::Input([nil], dtype: :int32, name: _1)] }
          mask = inputs["attention_mask"]
          states = encode(inputs, ops.expand_dims(ops.cast(mask, :bool), 1))
          outputs = classes ? head(states[true, 0], classes) : yield(states, mask)
          Keras::Model.new(inputs:, outputs:)
        end

        def input_names = %w[input_ids attention_mask]
        def max_tokens = @config.count("max_position_embeddings")

        def padding_id
          ids = 0...@config.count("vocab_size")
          @config.checked("pad_token_id", "an id below vocab_size") do |id|
            id.is_a?(Integer) && ids.cover?(id)
          end
        end

        private

        def ops = Keras::Ops
        def prefix = self.class::PREFIX

        def encode(inputs, visible)
          x = normalize("#{prefix}.embeddings.LayerNorm", embeddings(inputs))
          x = @wiring.dropout(x, @sizes.dropout)
          @sizes.blocks.times { |index| x = block(block_names(index), x, visible) }
          x
        end

        def block(names, x, mask)
          seen = @wiring.attention(names.attention, x, @sizes.heads,
                                   dropout: @sizes.attention_dropout, mask:)
          x = normalize(names.first_norm, [x, drop_after_attention(seen)])
          y = @wiring.dense(names.narrow, widen(names.wide, x), @sizes.width)
          normalize(names.last_norm, [x, @wiring.dropout(y, @sizes.dropout)])
        end

        def widen(name, x)
          if APPROXIMATE_GELUS.include?(@sizes.activation)
            ops.gelu(@wiring.dense(name, x, @sizes.hidden), approximate: true)
          else
            @wiring.dense(name, x, @sizes.hidden, activation: @sizes.activation)
          end
        end

        def normalize(name, terms)
          @wiring.layer_norm(name, Keras::Layers::Add.new.call(terms), @sizes.epsilon)
        end

        def drop_after_attention(x) = @wiring.dropout(x, @sizes.dropout)

        # `rows` is the setting that has the table's size.
        def look_up(kind, rows, ids)
          name = "#{kind}_embeddings"
          stored_name = "#{prefix}.embeddings.#{name}.weight"
          @wiring.check_shape(stored_name, [@config.count(rows), @sizes.width])
          layer = Keras::Layers::Embedding.new(@config.count(rows), @sizes.width,
                                               embeddings_initializer: "zeros", name:)
          found = layer.call(ids)
          @wiring.link(stored_name, layer.embeddings)
          found
        end

        def words_and_positions(ids)
          [look_up("word", "vocab_size", ids),
           look_up("position", "max_position_embeddings", positions(ids))]
        end

        def positions(ids) = ops.cumsum(ops.ones_like(ids), axis: 1) - 1
      end
    end
  end
end
