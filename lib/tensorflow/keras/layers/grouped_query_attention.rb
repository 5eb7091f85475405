# frozen_string_literal: true

require_relative "attention_scores"
require_relative "attention_settings"
require_relative "projections"

module TensorFlow
  module Keras
    module Layers
      # Attention in several heads, where each group of query heads shares one key and one value.
      #
      # @example
      #   layer = Tf::Keras::Layers::GroupedQueryAttention.new(3, 4, 2)
      #   layer.call(Tf.ones([1, 3, 8]), Tf.ones([1, 5, 8])).shape # => [1, 3, 8]
      class GroupedQueryAttention < Layer
        include AttentionSettings

        Declaration.write(self) do
          settings head_dim: :count, num_query_heads: :count, num_key_value_heads: :count,
                   dropout: 0...1, use_bias: :flag,
                   sliding_window: ->(value, check) { value && check.count(value) }
          keyword_settings kernel_initializer: :initializer, bias_initializer: :initializer,
                           kernel_regularizer: :regularizer, bias_regularizer: :regularizer,
                           kernel_constraint: :constraint, bias_constraint: :constraint,
                           use_gate: :flag, seed: :any
          omitted_when_off :sliding_window, :use_gate
          fixed flash_attention: nil
          named_inputs :query, :value, :key
          weight_folder { |name| "_#{name.split("/")[-2].delete_prefix("attention_")}_dense" }
          passes_masks
        end

        def initialize(head_dim, num_query_heads, num_key_value_heads, dropout: 0.0, use_bias: true,
                       sliding_window: nil, kernel_initializer: "glorot_uniform",
                       bias_initializer: "zeros", kernel_regularizer: nil, bias_regularizer: nil,
                       kernel_constraint: nil, bias_constraint: nil, use_gate: false, seed: nil,
                       **options)
          super(head_dim:, num_query_heads:, num_key_value_heads:, dropout:, use_bias:,
                sliding_window:, kernel_initializer:, bias_initializer:, kernel_regularizer:,
                bias_regularizer:, kernel_constraint:, bias_constraint:, use_gate:, seed:,
                **options)
          Groups.check(self)
        end

        # The size of each head.
        def head_dim = State.of(self)[:head_dim]

        # How many heads the query has.
        def num_query_heads = State.of(self)[:num_query_heads]

        # How many heads the key and the value have. It divides `num_query_heads`.
        def num_key_value_heads = State.of(self)[:num_key_value_heads]

        # A step sees only those that are fewer than this many steps away. With nil it sees all.
        def sliding_window = State.of(self)[:sliding_window]

        # Whether a sigmoid of the query scales what each head gives.
        def use_gate = State.of(self)[:use_gate]

        # Makes the projections of the query, the key, any gate, the value and the output.
        def build(query_shape, value_shape, key_shape = nil)
          sizes = Projections.sizes(self, [query_shape, key_shape || value_shape, value_shape])
          State.of(self).extras[:projections] = Groups.projections(self, *sizes)
          AttentionScores.prepare_dropout(self)
        end

        # Takes and gives what MultiHeadAttention does.
        def call(query, value, key = nil, query_mask: nil, value_mask: nil, key_mask: nil,
                 attention_mask: nil, return_attention_scores: false, training: false,
                 use_causal_mask: false)
          scores = Groups.scores(self, query, key || value)
          step_masks = [query_mask, value_mask, key_mask]
          masks = [AttentionScores.visible_to_heads(attention_mask, *step_masks),
                   (AttentionScores.not_later(scores) if use_causal_mask),
                   (AttentionScores.within(scores, sliding_window) if sliding_window)]
          exact = return_attention_scores || dropout.positive?
          shares = AttentionScores.softmax(scores, AttentionScores.all_of(masks), exact:)
          output = Groups.output(self, AttentionScores.drop(self, shares, training), query, value)
          return_attention_scores ? [output, shares] : output
        end

        # The heads of a layer, each `[batch, query heads, steps, size]`.
        module Groups
          class << self
            def check(layer)
              unless (layer.num_query_heads % layer.num_key_value_heads).zero?
                Backend.invalid!("#{layer.name}: num_key_value_heads must divide num_query_heads")
              end
              return unless layer.activity_regularizer

              # Keras puts it on each projection too.
              raise UnimplementedError, "#{layer.name}: activity_regularizer: is not implemented"
            end

            def projections(layer, query_size, key_size, value_size)
              own = [layer.num_query_heads, layer.head_dim]
              shared = [layer.num_key_value_heads, layer.head_dim]
              shapes = {query: [[query_size], own], key: [[key_size], shared],
                        gate: ([[query_size], own] if layer.use_gate),
                        value: [[value_size], shared], attention_output: [own, [query_size]]}
              shapes.compact.to_h { |part, ends| [part, Projections.add(layer, part, *ends)] }
            end

            def scores(layer, query, key)
              scaled = heads(layer, :query, query) / ::Math.sqrt(layer.head_dim)
              Linalg.matmul(scaled, shared_heads(layer, :key, key), transpose_b: true)
            end

            def output(layer, shares, query, value)
              mixed = Linalg.matmul(shares, shared_heads(layer, :value, value))
              mixed *= Math.sigmoid(heads(layer, :gate, query)) if layer.use_gate
              Projections.join_heads(mixed, *weights(layer, :attention_output))
            end

            private

            def weights(layer, part) = State.of(layer).extras[:projections].fetch(part)
            def heads(layer, part, x) = Projections.split_heads(x, *weights(layer, part))

            # Each head once for every query head of its group.
            def shared_heads(layer, part, x)
              repeats = layer.num_query_heads / layer.num_key_value_heads
              x = heads(layer, part, x)
              batch, _, steps, size = Backend.dims(x)
              tiled = Tf.tile(Tf.expand_dims(x, 2), [1, 1, repeats, 1, 1])
              Tf.reshape(tiled, [batch, layer.num_query_heads, steps, size])
            end
          end
        end
        private_constant :Groups
      end

      # Another name for GroupedQueryAttention.
      GroupQueryAttention = GroupedQueryAttention
    end
  end
end
