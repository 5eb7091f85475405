# frozen_string_literal: true

require_relative "attention_scores"
require_relative "attention_settings"
require_relative "projections"

module TensorFlow
  module Keras
    module Layers
      # Scaled dot-product attention over `[batch, steps, features]`, in several heads.
      #
      # @example
      #   layer = Tf::Keras::Layers::MultiHeadAttention.new(2, 4)
      #   layer.call(Tf.ones([1, 3, 8]), Tf.ones([1, 5, 8])).shape # => [1, 3, 8]
      class MultiHeadAttention < Layer
        include AttentionSettings

        # The inner layer in which Python keeps each projection's weights.
        FOLDERS = {
          "query" => "query_dense", "key" => "key_dense", "value" => "value_dense",
          "attention_output" => "output_dense"
        }.freeze
        private_constant :FOLDERS

        Declaration.write(self) do
          count_or_nil = ->(given, checks) { given && checks.count(given) }
          settings num_heads: :count, key_dim: :count, value_dim: count_or_nil, dropout: 0...1,
                   use_bias: :any
          keyword_settings output_shape: :any, kernel_initializer: :initializer,
                           bias_initializer: :initializer, kernel_regularizer: :regularizer,
                           bias_regularizer: :regularizer, kernel_constraint: :constraint,
                           bias_constraint: :constraint, seed: :any
          fixed use_gate: false, sliding_window: nil, flash_attention: nil
          ignored :attention_axes # With three dimensions there is only one axis to attend over.
          named_inputs :query, :value, :key
          weight_folder { |name| FOLDERS.fetch(name.split("/")[-2]) }
          suits_xla
          passes_masks
        end

        def initialize(num_heads, key_dim, value_dim: nil, dropout: 0.0, use_bias: true,
                       output_shape: nil, kernel_initializer: "glorot_uniform",
                       bias_initializer: "zeros", kernel_regularizer: nil, bias_regularizer: nil,
                       kernel_constraint: nil, bias_constraint: nil, seed: nil, **options)
          super(num_heads:, key_dim:, value_dim:, dropout:, use_bias:, output_shape:,
                kernel_initializer:, bias_initializer:, kernel_regularizer:, bias_regularizer:,
                kernel_constraint:, bias_constraint:, seed:, **options)
        end

        # How many heads attend side by side.
        def num_heads = State.of(self)[:num_heads]

        # The size of each head's queries and keys.
        def key_dim = State.of(self)[:key_dim]

        # The size of each head's values, or nil for `key_dim`.
        def value_dim = State.of(self)[:value_dim]

        # The shape of each step's output, or nil for that of a step of the query.
        def output_shape = State.of(self)[:output_shape]

        # Makes the projections of the query, the key, the value and the output.
        def build(query_shape, value_shape, key_shape = nil)
          sizes = Projections.sizes(self, [query_shape, key_shape || value_shape, value_shape])
          State.of(self).extras[:projections] = Heads.projections(self, *sizes)
          AttentionScores.prepare_dropout(self)
        end

        # Each step of the query attends to the steps of the key, which is by default the value. All
        # three may also go by name.
        #
        # `attention_mask:` is `[batch, query steps, value steps]`, and true where a step may be
        # seen. With `return_attention_scores:`, it gives an Array of the output and the scores.
        #
        # `query_mask:`, `value_mask:` and `key_mask:` are `[batch, steps]`, and by default the
        # masks of the inputs. As in Keras, it takes those off the inputs, and the output has that
        # of the query.
        def call(query, value, key = nil, query_mask: nil, value_mask: nil, key_mask: nil,
                 attention_mask: nil, use_causal_mask: false, return_attention_scores: false,
                 training: false)
          step_masks = [query_mask, value_mask, key_mask]
          [query, value, key].each { |x| Masks.remove(x) }
          scores = Heads.scores(self, query, key || value)
          masks = [AttentionScores.visible_to_heads(attention_mask, *step_masks),
                   (AttentionScores.not_later(scores) if use_causal_mask)]
          exact = step_masks.any? && (return_attention_scores || dropout.positive?)
          shares = AttentionScores.softmax(scores, AttentionScores.all_of(masks), exact:)
          output = Heads.output(self, AttentionScores.drop(self, shares, training), value)
          output = Masks.attach(output, query_mask)
          return_attention_scores ? [output, shares] : output
        end

        # The heads of a layer, each `[batch, heads, steps, size]`.
        module Heads
          class << self
            def projections(layer, query_size, key_size, value_size)
              key_heads = [layer.num_heads, layer.key_dim]
              value_heads = [layer.num_heads, layer.value_dim || layer.key_dim]
              [["query", [query_size], key_heads], ["key", [key_size], key_heads],
               ["value", [value_size], value_heads],
               ["attention_output", value_heads, [*(layer.output_shape || query_size)]]]
                .map { |part| Projections.add(layer, *part) }
            end

            def scores(layer, query, key)
              q, k = [query, key].zip(State.of(layer).extras[:projections]).map do |x, weights|
                Projections.split_heads(x, *weights)
              end
              Linalg.matmul(q / ::Math.sqrt(layer.key_dim), k, transpose_b: true)
            end

            def output(layer, shares, value)
              *, of_value, of_output = State.of(layer).extras[:projections]
              mixed = Linalg.matmul(shares, Projections.split_heads(value, *of_value))
              Projections.join_heads(mixed, *of_output)
            end
          end
        end
        private_constant :Heads
      end
    end
  end
end
