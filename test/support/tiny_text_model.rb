# frozen_string_literal: true

require "fileutils"
require "json"

# Writes text models of one small block, with seeded weights under their publishers' names.
module TinyTextModel
  WORDS = %w[[PAD] [UNK] [CLS] [SEP] [MASK] good bad film cafe very ##s].freeze
  WIDTH = 8
  POSITIONS = 12
  BERT_BLOCK = {
    **%w[self.query self.key self.value output.dense].to_h { ["attention.#{_1}", [WIDTH, WIDTH]] },
    "attention.output.LayerNorm" => [WIDTH], "intermediate.dense" => [16, WIDTH],
    "output.dense" => [WIDTH, 16], "output.LayerNorm" => [WIDTH]
  }.transform_keys { "encoder.layer.0.#{_1}" }.freeze
  DISTIL_BLOCK = {
    **%w[q k v out].to_h { ["attention.#{_1}_lin", [WIDTH, WIDTH]] },
    "sa_layer_norm" => [WIDTH], "ffn.lin1" => [16, WIDTH],
    "ffn.lin2" => [WIDTH, 16], "output_layer_norm" => [WIDTH]
  }.transform_keys { "transformer.layer.0.#{_1}" }.freeze
  CONFIG = {vocab_size: WORDS.size, max_position_embeddings: POSITIONS, pad_token_id: 0,
            hidden_size: WIDTH, intermediate_size: 16, num_attention_heads: 2, num_hidden_layers: 1,
            dim: WIDTH, hidden_dim: 16, n_heads: 2, n_layers: 1}.freeze

  # For tests that write such models into a folder of their own, `@root`.
  module Helpers
    def setup
      @root = Dir.mktmpdir
      @count = 0
    end

    def teardown = FileUtils.rm_rf(@root)

    def write(**options, &) = TinyTextModel.write("#{@root}/model#{@count += 1}", **options, &)
    def tiny(**options, &) = Tf::Pretrained.load(write(**options, &))
    def assert_error(kind, words, &) = assert_match(words, assert_raises(kind, &).message)

    def assert_near(expected, found)
      expected, found = [expected, found].map { |values| Tf.constant(values) }

      assert_equal expected.shape, found.shape
      assert_operator Tf.abs(expected - found).max.value, :<, 1e-4
    end
  end

  class << self
    # `files` has more JSON files, by name. The block may change the tensors.
    def write(folder, type: "bert", config: {}, files: {})
      {"config.json" => {model_type: type, **CONFIG, **config}, **files}.each do |name, content|
        FileUtils.mkdir_p(File.dirname("#{folder}/#{name}"))
        File.write("#{folder}/#{name}", JSON.generate(content))
      end
      File.write("#{folder}/vocab.txt", WORDS.join("\n"))
      all = tensors(type)
      write_tensors("#{folder}/model.safetensors", block_given? ? yield(all) : all)
      folder
    end

    def write_tensors(path, all) = Tf.const_get(:Native).write_safetensors(path, all.keys, all.values)

    def tensors(type)
      random = Random.new(1)
      shapes(type).transform_values do |shape|
        Tf.reshape(Tf.constant(Array.new(shape.reduce(:*)) { random.rand(-1.0..1.0) }), shape)
      end
    end

    private

    def shapes(type)
      layers = {"embeddings.LayerNorm" => [WIDTH], **(type == "distilbert" ? DISTIL_BLOCK : BERT_BLOCK)}
      tables = {word: WORDS.size, position: POSITIONS, token_type: 2}
      pairs = layers.flat_map { |name, shape| [["#{name}.weight", shape], ["#{name}.bias", shape.first(1)]] }
      pairs.to_h.merge(tables.to_h { |kind, rows| ["embeddings.#{kind}_embeddings.weight", [rows, WIDTH]] })
    end
  end
end
