# frozen_string_literal: true

require "test_helper"
require_relative "../support/tiny_text_model"

# Folders of text models with unusual or wrong files.
class PretrainedTextFilesTest < Minitest::Test
  include TinyTextModel::Helpers

  def test_a_prefix_space_and_token_types_follow_the_files
    bytes = {pre_tokenizer: {type: "ByteLevel", add_prefix_space: false, trim_offsets: true},
             model: {type: "WordLevel", vocab: {"?" => 1, "good" => 2, "Ġgood" => 3}, unk_token: "?"}}
    ids = [false, true].map do |add_prefix_space|
      files = {"tokenizer.json" => bytes, "tokenizer_config.json" => {add_prefix_space:}}
      tiny(type: "roberta", files:).preprocess("good")["input_ids"].value.first
    end
    untyped = tiny(files: {"tokenizer_config.json" => {model_input_names: %w[input_ids attention_mask]}})

    assert_equal [[2], [3]], ids
    assert_equal [[0] * 5], untyped.preprocess([%w[good bad]])["token_type_ids"].value
  end

  def test_other_ways_to_tokenize_are_refused
    {{"tokenizer_config.json" => {truncation_side: "left"}} => /truncation_side "left"/,
     {"tokenizer.json" => {truncation: {max_length: 5, direction: "Left"}}} => /truncation_side "left"/,
     {"tokenizer_config.json" => {split_special_tokens: true}} => /split_special_tokens/}.each do |files, words|
      assert_error(Tf::UnimplementedError, words) { tiny(files:) }
    end
  end

  def test_a_weight_that_is_missing_or_misshapen_is_an_error
    {{num_hidden_layers: 10**9} => /lacks the weight bert.encoder.layer.1/, {vocab_size: 5} => /has the shape/,
     {architectures: ["BertForSequenceClassification"]} => /lacks the weight bert.pooler/,
     {hidden_size: "8"} => /hidden_size/, {num_attention_heads: 3} => /num_attention_heads/}.each do |config, words|
      assert_error(Tf::DataLossError, words) { tiny(config:) }
    end
  end

  def test_absurd_sizes_are_refused_before_memory_is_taken
    classifier = {architectures: ["BertForSequenceClassification"]}
    {{vocab_size: 10**15} => /has the shape/, {intermediate_size: 10**15} => /has the shape/,
     {pad_token_id: 11} => /pad_token_id/, {**classifier, num_labels: 10**15} => /num_labels/,
     {**classifier, num_labels: "3"} => /num_labels/}.each do |config, words|
      assert_error(Tf::DataLossError, words) { tiny(config:) }
    end
  end

  def test_the_registry_prefers_a_model_file_to_a_config
    FileUtils.cp(File.expand_path("../fixtures/gpu/add.tflite", __dir__), write)
    File.write("#{write}/tf_model.h5", "")
    Tf.models.folder = @root

    assert_kind_of Tf::Model, Tf.models[:model1]
    assert_kind_of Tf::Pretrained::TextModel, Tf.models[:model2]
  ensure
    Tf.models.folder = nil
  end
end
