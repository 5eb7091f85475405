# frozen_string_literal: true

require_relative "photo_network"

module TensorFlow
  module Pretrained
    module Architectures
      # The Vision Transformer. Its features are those of the class token.
      class Vit < PhotoNetwork
        PREFIX = "vit"
        LAST_LAYER = "classifier"
        DEFAULTS = {"hidden_size" => 768, "num_hidden_layers" => 12,
                    "num_attention_heads" => 12, "intermediate_size" => 3072,
                    "hidden_dropout_prob" => 0.0, "attention_probs_dropout_prob" => 0.0,
                    "layer_norm_eps" => 1e-12, "image_size" => 224, "patch_size" => 16}.freeze
        FIXED = {"num_channels" => 3, "qkv_bias" => true, "hidden_act" => "gelu"}.freeze
        PROJECTIONS = %w[attention.query attention.key attention.value output.dense].freeze

        def classifier_name = "ViTForImageClassification"

        private

        def features(pixels)
          check_size(pixels.shape[1, 2])
          x = dropout(tokens(patches(pixels)))
          blocks = @config.count("num_hidden_layers")
          blocks.times { |number| x = block("vit.encoder.layer.#{number}", x) }
          norm("vit.layernorm", x[0.., 0])
        end

        def check_size(size)
          return if size == @config.pair("image_size")

          raise DataLossError, "preprocessor_config.json has the size #{size}, and config.json " \
                               "the image_size #{@config.pair("image_size")}"
        end

        def patches(pixels)
          size = @config.pair("patch_size")
          name = "vit.embeddings.patch_embeddings.projection"
          grid = convolution(name, pixels, width, size, size, use_bias: true)
          Keras::Layers::Reshape.new([grid.shape[1] * grid.shape[2], width]).call(grid)
        end

        # The class token and the positions are rows of Embeddings, so that the model has only
        # Keras's own layers.
        def tokens(patches)
          zero = Keras::Ops.zeros_like(patches[0.., 0...1, 0], dtype: :int32)
          class_token = table("vit.embeddings.cls_token", zero, 1)
          x = Keras::Layers::Concatenate.new(axis: 1).call([class_token, patches])
          ones = Keras::Ops.ones_like(x[0.., 0.., 0], dtype: :int32)
          places = Keras::Ops.cumsum(ones, axis: 1) - 1
          add(x, table("vit.embeddings.position_embeddings", places, x.shape[1]))
        end

        def table(name, indices, rows)
          @wiring.check_shape(name, [1, rows, width])
          layer = Keras::Layers::Embedding.new(rows, width)
          layer.call(indices).tap { @wiring.link(name, layer.weights.first, [1, rows, width]) }
        end

        def block(name, x)
          attended = @wiring.attention(PROJECTIONS.map { "#{name}.attention.#{_1}" },
                                       norm("#{name}.layernorm_before", x),
                                       @config.divisor("num_attention_heads", width),
                                       dropout: @config.rate("attention_probs_dropout_prob"))
          x = add(x, dropout(attended))
          wide = @wiring.dense("#{name}.intermediate.dense", norm("#{name}.layernorm_after", x),
                               @config.count("intermediate_size"), activation: "gelu")
          add(x, dropout(@wiring.dense("#{name}.output.dense", wide, width)))
        end

        def dropout(x) = @wiring.dropout(x, @config.rate("hidden_dropout_prob"))
        def add(*terms) = Keras::Layers::Add.new.call(terms)
        def norm(name, x) = @wiring.layer_norm(name, x, @config.rate("layer_norm_eps"))
        def width = @config.count("hidden_size")
      end
    end
  end
end
