# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Scaled dot-product attention over `[batch, steps, features]`, in several heads.
      #
      # @example
      #   layer = Tf::Keras::Layers::MultiHeadAttention.new(2, 4)
      #   layer.call(Tf.ones([1, 3, 8]), Tf.ones([1, 5, 8])).shape # => [1, 3, 8]
      class MultiHeadAttention < Layer
        # The inner layer in which Python keeps each projection's weights.
        FOLDERS = {
          "query" => "query_dense", "key" => "key_dense", "value" => "value_dense",
          "attention_output" => "output_dense"
        }.freeze
        private_constant :FOLDERS

        Declaration.write(self) do
          settings num_heads: :count, key_dim: :count, value_dim: :any, dropout: 0...1,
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

        # The share of the attention scores that training drops.
        def dropout = State.of(self)[:dropout]

        # Whether each projection adds a bias.
        def use_bias = State.of(self)[:use_bias]

        # The shape of each step's output, or nil for that of a step of the query.
        def output_shape = State.of(self)[:output_shape]

        # What gives the kernels their first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the biases their first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on each kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on each bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on each kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The limit on each bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        # Makes the projections of the query, the key, the value and the output.
        def build(query_shape, value_shape, key_shape = nil)
          shapes = [query_shape, key_shape || value_shape, value_shape]
          unless shapes.all? { |shape| shape&.size == 3 }
            raise UnimplementedError, "#{name} takes [batch, steps, features], got #{shapes}"
          end

          state = State.of(self)
          state.extras[:projections] = Projections.make(self, *shapes.map(&:last))
          state.checkpointed["seed_generator"] = SeedGenerator.new(seed) if dropout.positive?
        end

        # Each step of the query attends to the steps of the key, which is by default the value. All
        # three may also go by name.
        #
        # `attention_mask:` is `[batch, query steps, value steps]`, and true where a step may be
        # seen. With `return_attention_scores:`, it gives an Array of the output and the scores.
        def call(query, value, key = nil, attention_mask: nil, use_causal_mask: false,
                 return_attention_scores: false, training: false)
          state = State.of(self)
          *projections, output_projection = state.extras[:projections]
          q, k, v = [query, key || value, value].zip(projections).map do |x, weights|
            Projections.split_heads(Backend.floats(x), *weights)
          end
          scores = Linalg.matmul(q / ::Math.sqrt(key_dim), k, transpose_b: true)
          scores = NN.softmax(Masks.apply(scores, attention_mask, use_causal_mask))
          dropping = training && dropout.positive?
          kept = dropping ? state.checkpointed["seed_generator"].dropout(scores, dropout) : scores
          output = Projections.join_heads(Linalg.matmul(kept, v), *output_projection)
          return_attention_scores ? [output, scores] : output
        end

        # The learned maps into the heads and out of them. Each is a pair of a kernel and a bias or
        # nil.
        module Projections
          class << self
            def make(layer, query_size, key_size, value_size)
              key_heads = [layer.num_heads, layer.key_dim]
              value_heads = [layer.num_heads, layer.value_dim || layer.key_dim]
              [add(layer, "query", [query_size], key_heads),
               add(layer, "key", [key_size], key_heads),
               add(layer, "value", [value_size], value_heads),
               add(layer, "attention_output", value_heads, [*(layer.output_shape || query_size)])]
            end

            # From [batch, steps, features] to [batch, heads, steps, size].
            def split_heads(x, kernel, bias) = swap_steps_and_heads(project(x, 1, kernel, bias))

            # From [batch, heads, steps, size] to [batch, steps, ...].
            def join_heads(x, kernel, bias) = project(swap_steps_and_heads(x), 2, kernel, bias)

            private

            def add(layer, part, inputs, outputs)
              # The first values are those of a matrix from all inputs to all outputs.
              initializer = lambda do |shape|
                matrix_shape = [Backend.product(inputs), Backend.product(outputs)]
                Tf.reshape(layer.kernel_initializer.call(matrix_shape), shape)
              end
              kernel = layer.add_weight(name: "#{part}/kernel", shape: inputs + outputs,
                                        initializer:, regularizer: layer.kernel_regularizer,
                                        constraint: layer.kernel_constraint)
              return [kernel, nil] unless layer.use_bias

              [kernel, layer.add_weight(name: "#{part}/bias", shape: outputs,
                                        initializer: layer.bias_initializer,
                                        regularizer: layer.bias_regularizer,
                                        constraint: layer.bias_constraint)]
            end

            def swap_steps_and_heads(x) = Tf.transpose(x, perm: [0, 2, 1, 3])

            # Contracts x's last `axes` with the kernel's first.
            def project(x, axes, kernel, bias)
              size = Backend.product(kernel.shape.first(axes))
              y = Linalg.matmul(Tf.reshape(x, [-1, size]), Tf.reshape(kernel, [size, -1]))
              y = Tf.reshape(y, Backend.dims(x).first(2) + kernel.shape.drop(axes))
              bias ? y + bias : y
            end
          end
        end

        # Hides steps from scores of shape [batch, heads, query steps, value steps].
        module Masks
          # The score of a hidden step, which the softmax turns into 0.
          HIDDEN = -1e9

          class << self
            def apply(scores, mask, causal)
              scores = Tf.where(with_heads(mask), scores, HIDDEN) if mask
              causal ? Tf.where(not_later(scores), scores, HIDDEN) : scores
            end

            private

            def with_heads(mask)
              mask = Backend.cast_to(mask, :bool)
              Backend.rank_of(mask) == 4 ? mask : Tf.expand_dims(mask, -3)
            end

            def not_later(scores)
              rows, columns = Backend.dims(scores).last(2)
              Tf.expand_dims(Tf.range(rows), 1) >= Tf.range(columns)
            end
          end
        end
        private_constant :Projections, :Masks
      end
    end
  end
end
