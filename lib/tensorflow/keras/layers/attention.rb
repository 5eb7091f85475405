# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Scaled dot-product attention over [batch, steps, features], in several heads.
      class MultiHeadAttention < Layer
        # Added to the score of what a mask hides.
        HIDDEN = -1e9
        private_constant :HIDDEN

        settings :num_heads, :key_dim, value_dim: nil, dropout: 0.0, use_bias: true
        keyword_settings output_shape: nil, kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                         kernel_regularizer: nil, bias_regularizer: nil, seed: nil
        fixed kernel_constraint: nil, bias_constraint: nil, use_gate: false, sliding_window: nil, flash_attention: nil
        # With three dimensions there is only one axis to attend over.
        ignored :attention_axes

        def build(query_shape, value_shape, key_shape = nil)
          shapes = [query_shape, key_shape || value_shape, value_shape]
          unless shapes.all? { |shape| shape&.size == 3 }
            raise UnimplementedError, "#{name} takes [batch, steps, features], got #{shapes}"
          end

          sizes = [key_dim, key_dim, value_dim || key_dim]
          @projections = %w[query key value].zip(shapes, sizes).map do |part, shape, size|
            projection(part, [shape.last], [num_heads, size])
          end
          @projections << projection("attention_output", [num_heads, sizes.last], [*(output_shape || query_shape.last)])
          @seed_generator = SeedGenerator.new(seed) if dropout.positive?
        end

        # `attention_mask:` is [batch, query steps, value steps], and true where a step may be seen.
        def call(query, value, key = nil, attention_mask: nil, use_causal_mask: false, return_attention_scores: false,
                 training: false)
          q, k, v = [query, key || value, value].zip(@projections).map do |x, weights|
            swap_steps_and_heads(project(floats(x), 1, *weights))
          end
          scores = Linalg.matmul(q / ::Math.sqrt(key_dim), k, transpose_b: true)
          scores = NN.softmax(masked(scores, attention_mask, use_causal_mask))
          kept = training && dropout.positive? ? @seed_generator.dropout(scores, dropout) : scores
          output = project(swap_steps_and_heads(Linalg.matmul(kept, v)), 2, *@projections.last)
          return_attention_scores ? [output, scores] : output
        end

        private

        def build_from(specs) = build(*specs.map { _1&.shape })
        def swap_steps_and_heads(x) = Tf.transpose(x, perm: [0, 2, 1, 3])

        # Python's users name these three.
        def by_position(arguments, options)
          names = %i[query value key]
          [arguments + options.values_at(*names.drop(arguments.size)).compact, options.except(*names)]
        end

        # The first values are those of a matrix from all inputs to all outputs.
        def projection(part, inputs, outputs)
          initializer = ->(shape) { Tf.reshape(kernel_initializer.call([product(inputs), product(outputs)]), shape) }
          shape = inputs + outputs
          kernel = add_weight(name: "#{part}/kernel", shape:, initializer:, regularizer: kernel_regularizer)
          bias = weight_named("#{part}/bias", outputs, role: :bias) if use_bias
          [kernel, bias]
        end

        # Contracts x's last `axes` with the kernel's first.
        def project(x, axes, kernel, bias)
          size = product(kernel.shape.first(axes))
          y = Linalg.matmul(Tf.reshape(x, [-1, size]), Tf.reshape(kernel, [size, -1]))
          y = Tf.reshape(y, dims(x).first(2) + kernel.shape.drop(axes))
          bias ? y + bias : y
        end

        def masked(scores, mask, causal)
          mask &&= cast_to(mask, :bool).then { |own| rank_of(own) == 4 ? own : Tf.expand_dims(own, -3) }
          past = causal_mask(*dims(scores).last(2)) if causal
          [mask, past].compact.reduce(scores) { |so_far, visible| Tf.where(visible, so_far, HIDDEN) }
        end

        def causal_mask(rows, columns) = Tf.expand_dims(Tf.range(rows), 1) >= Tf.range(columns)
      end
    end
  end
end
