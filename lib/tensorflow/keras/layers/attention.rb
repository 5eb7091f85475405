# frozen_string_literal: true

require_relative "attention_scores"

module TensorFlow
  module Keras
    module Layers
      # What the attention layers without heads share.
      class PlainAttention < Layer
        Declaration.write(self) do
          keyword_settings use_scale: :flag, dropout: 0...1, seed: :any
          passes_masks
        end

        # Whether it learns a factor for its scores.
        def use_scale = State.of(self)[:use_scale]

        # The share of the attention scores that training drops.
        def dropout = State.of(self)[:dropout]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # The learned factor, once it is built with `use_scale`.
        attr_reader :scale

        # The mask of the query.
        def compute_mask(_inputs, mask = nil) = mask&.first
      end
      private_constant :PlainAttention

      # The steps of a PlainAttention around its scores.
      module Attending
        class << self
          def check_inputs(inputs)
            return if inputs.is_a?(Array) && inputs.size.between?(2, 3) && inputs.none?(Integer)

            Backend.invalid!("it takes an Array of tensors: [query, value] or [query, value, key]")
          end

          # The output and the scores. The block scores a query against a key.
          def call(layer, inputs, masks, causal, training)
            check_inputs(inputs)
            query, value, key = inputs.map { |x| Backend.floats(x) }
            query_mask, value_mask = checked_masks(masks)
            shares = shares(yield(query, key || value), value_mask, causal)
            shares = AttentionScores.drop(layer, shares, training)
            [Masks.fill(Linalg.matmul(shares, value), query_mask), shares]
          end

          # Each step of the query plus each step of the key.
          def sums(query, key) = Tf.expand_dims(query, -2) + Tf.expand_dims(key, -3)

          private

          def checked_masks(masks)
            return masks if masks.nil? || (masks.is_a?(Array) && masks.size.between?(2, 3))

            Backend.invalid!("mask: must be an Array: [query mask, value mask]")
          end

          def shares(scores, value_mask, causal)
            masks = [AttentionScores.for_each_query(value_mask),
                     (AttentionScores.not_later(scores) if causal)]
            AttentionScores.softmax(scores, AttentionScores.all_of(masks), exact: true)
          end
        end
      end
      private_constant :Attending

      # Attention by dot products, without projections, as Luong describes it.
      #
      # @example
      #   inputs = [Tf.zeros([1, 1, 1]), Tf.constant([[[2.0], [4.0]]])]
      #   Tf::Keras::Layers::Attention.new.call(inputs) # => [[[3.0]]]
      class Attention < PlainAttention
        Declaration.write(self) do
          keyword_settings score_mode: %w[dot concat]
          by_position :use_scale, :score_mode, :dropout, :seed
        end

        def initialize(use_scale: false, score_mode: "dot", dropout: 0.0, seed: nil, **options)
          super
        end

        # `"dot"`, or `"concat"` for the tanh of each query plus each key, summed over the features.
        def score_mode = State.of(self)[:score_mode]

        # The learned factor of those sums, once it is built with `score_mode: "concat"`.
        attr_reader :concat_score_weight

        # Makes the factors, which are scalars.
        def build(input_shape)
          Attending.check_inputs(input_shape)
          scalar = {shape: [], initializer: "ones"}
          @scale = add_weight(name: "scale", **scalar) if use_scale
          if score_mode == "concat"
            @concat_score_weight = add_weight(name: "concat_score_weight", **scalar)
          end
          AttentionScores.prepare_dropout(self)
        end

        # Takes `[query, value]` or `[query, value, key]`, each `[batch, steps, features]`. `mask:`
        # is `[query mask, value mask]`. With `return_attention_scores:`, it gives an Array of the
        # output and the scores.
        def call(inputs, mask: nil, training: false, return_attention_scores: false,
                 use_causal_mask: false)
          results = Attending.call(self, inputs, mask, use_causal_mask, training) do |query, key|
            dot = score_mode == "dot"
            x = dot ? Linalg.matmul(query, key, transpose_b: true) : Attending.sums(query, key)
            x *= @scale if @scale
            dot ? x : Math.reduce_sum(Math.tanh(x), axis: -1) * @concat_score_weight
          end
          return_attention_scores ? results : results.first
        end
      end

      # Attention by the tanh of each query plus each key, as Bahdanau describes it.
      #
      # @example
      #   inputs = [Tf.ones([1, 3, 8]), Tf.ones([1, 5, 8])]
      #   Tf::Keras::Layers::AdditiveAttention.new.call(inputs).shape # => [1, 3, 8]
      class AdditiveAttention < PlainAttention
        Declaration.write(self) { by_position :use_scale, :dropout }

        def initialize(use_scale: true, dropout: 0.0, seed: nil, **options) = super

        # Makes `scale`, with a factor for each feature of the query.
        def build(input_shape)
          Attending.check_inputs(input_shape)
          @scale = add_weight(name: "scale", shape: input_shape.first.last(1)) if use_scale
          AttentionScores.prepare_dropout(self)
        end

        # Takes and gives what Attention does.
        def call(inputs, mask: nil, training: false, return_attention_scores: false,
                 use_causal_mask: false)
          results = Attending.call(self, inputs, mask, use_causal_mask, training) do |query, key|
            terms = Math.tanh(Attending.sums(query, key))
            Math.reduce_sum(@scale ? terms * @scale : terms, axis: -1)
          end
          return_attention_scores ? results : results.first
        end
      end
    end
  end
end
