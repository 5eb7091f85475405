# frozen_string_literal: true

require "test_helper"
require_relative "../support/tiny_text_model"

# Tiny models. test/slow/pretrained.rb compares real ones with Python.
class PretrainedTextTest < Minitest::Test
  include TinyTextModel::Helpers

  TEXTS = ["good", "very very bad films", "", "Café good film", "bad " * 40].freeze
  MODULES = %w[Transformer Pooling Normalize].map { {type: "sentence_transformers.models.#{_1}", path: "1_Pooling"} }

  def test_a_batch_gives_what_each_text_gives_alone
    %w[bert distilbert roberta].each do |type|
      model = tiny(type:)
      alone = TEXTS.map { |text| model.embed(text).value }

      assert_equal TEXTS.size, alone.uniq.size
      assert_near alone, model.embed(TEXTS)
    end
  end

  def test_many_texts_keep_their_order
    model = tiny

    assert_near model.embed(TEXTS).value * 420, model.embed(TEXTS * 420)
    assert_equal Tf.zeros([0, 8], dtype: :float), model.embed([])
    assert_refused(/text 2100 must be a String, got nil/) { model.embed((TEXTS * 420) + [nil]) }
  end

  def test_a_batch_is_neither_large_nor_padded_much
    batches = Tf::Pretrained.const_get(:TokenBatches).new([], 0)
    groups = ->(*lengths) { batches.groups(lengths.map { [[1] * _1] }) }

    assert_equal [[2], [0, 1, 3]], groups.call(10, 9, 100, 3)
    assert_equal [[0, 1], [2]], groups.call(10, 9, 2)
    assert_equal [[3], [0, 1], [2]], groups.call(200, 200, 200, 600)
  end

  def test_tokens_are_cut_and_padded
    model = tiny(files: {"sentence_bert_config.json" => {max_seq_length: 5}})
    inputs = model.preprocess(["CAFÉS", "bad " * 9]).transform_values(&:value)

    assert_equal [[2, 8, 10, 3, 0], [2, 6, 6, 6, 3]], inputs["input_ids"]
    assert_equal [[1, 1, 1, 1, 0], [1] * 5], inputs["attention_mask"]
    assert_equal [[0, 0, 0, 1, 1]], model.preprocess([%w[good bad]])["token_type_ids"].value
  end

  def test_casing_and_prompts_follow_the_files
    cased = {"tokenizer_config.json" => {do_lower_case: false}}
    lowered = {**cased, "sentence_bert_config.json" => {do_lower_case: true}}
    prompted = {"config_sentence_transformers.json" => {prompts: {q: "very "}, default_prompt_name: "q"}}
    ids = [cased, lowered, prompted].map { |files| tiny(files:).preprocess("Good")["input_ids"].value.first }

    assert_equal [[2, 1, 3], [2, 5, 3], [2, 9, 5, 3]], ids
  end

  def test_encodings_convert_and_bad_texts_are_named
    model = tiny
    others = ["café".encode("ISO-8859-1"), "café".encode("UTF-16LE"), "café".b]

    assert_near [model.embed("cafe").value] * 3, model.embed(others)
    assert_refused(/text 1 is not valid UTF-8/) { model.embed(["good", "caf\xE9"]) }
    assert_refused(/text 0 must be a String, got Array/) { model.embed([%w[a b]]) }
    assert_refused(/input 1 must be a pair/) { model.preprocess([%w[a b], "c"]) }
  end

  def test_pooling_follows_the_files
    modes = %w[mean cls max mean_sqrt_len_tokens]
    model = tiny(files: {"modules.json" => MODULES.first(2), "1_Pooling/config.json" => {pooling_mode: modes}})
    mean, first, highest, by_root = Tf.split(model.embed(["", "very good film"])[0], 4)
    unit = tiny(files: {"modules.json" => MODULES, "1_Pooling/config.json" => {pooling_mode_cls_token: true}})

    # An empty text has two tokens.
    assert_near Tf.maximum(first, (mean * 2) - first), highest
    assert_near mean * Math.sqrt(2), by_root
    assert_near first / Tf.norm(first), unit.embed("")
  end

  def test_prefixes_old_names_half_precision_and_shards_load
    expected = tiny { |all| all.transform_values { Tf.cast(Tf.cast(_1, :half), :float) } }.embed(TEXTS)
    stored = TinyTextModel.tensors("bert").to_h do |name, tensor|
      ["bert.#{name}".sub("Norm.weight", "Norm.gamma").sub("Norm.bias", "Norm.beta"), Tf.cast(tensor, :half)]
    end
    shards = stored.group_by { |name, _| "model-0000#{name.size % 2}-of-00002.safetensors" }
    weight_map = shards.flat_map { |file, pairs| pairs.map { |name, _| [name, file] } }.to_h
    folder = write(files: {"model.safetensors.index.json" => {weight_map:}})
    File.delete("#{folder}/model.safetensors")
    shards.each { |file, pairs| TinyTextModel.write_tensors("#{folder}/#{file}", pairs.to_h) }

    assert_near expected, Tf::Pretrained.load(folder).embed(TEXTS)
    Tf::Pretrained.load(folder).save(folder)

    assert_equal %w[config.json model.safetensors vocab.txt], Dir.children(folder).sort
    assert_near expected, Tf::Pretrained.load(folder).embed(TEXTS)
  end

  def test_what_is_not_implemented_is_refused_by_name
    {{model_type: "gpt2"} => /gpt2/, {position_embedding_type: "relative_key"} => /relative_key/,
     {is_decoder: true} => /is_decoder/, {hidden_act: "mish"} => /mish/,
     {architectures: ["BertForTokenClassification"]} => /BertForTokenClassification/}.each do |config, words|
      assert_error(Tf::UnimplementedError, words) { tiny(config:) }
    end
    modules = [*MODULES, {type: "sentence_transformers.models.Dense"}]
    assert_error(Tf::UnimplementedError, /Dense/) { tiny(files: {"modules.json" => modules}) }
  end

  def test_predictions_and_saves_follow_fine_tuning
    Tf::Keras::Utils.set_random_seed(1)
    model = Tf::Pretrained.load(write, labels: %w[yes no])
    loss = Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true)
    model.keras.compile(optimizer: Tf::Keras::Optimizers::Adam.new(learning_rate: 0.02), loss:, jit_compile: false)
    model.keras.fit(model.preprocess(%w[good bad] * 8), [0, 1] * 8, epochs: 40, verbose: 0)
    answers = model.classify(%w[good bad], top: 1)

    assert_equal %w[yes no], answers.flatten.map { _1[:label] }
    assert_operator answers.flatten.map { _1[:score] }.min, :>, 0.9
    assert_equal answers, Tf::Pretrained.load(model.save("#{@root}/tuned")).classify(%w[good bad], top: 1)
  end

  def test_the_head_is_the_last_two_dense_layers
    %w[bert distilbert roberta].each do |type|
      keras = Tf::Pretrained.load(write(type:), labels: %w[a b c]).keras
      head = keras.layers.grep(Tf::Keras::Layers::Dense).last(2)
      (keras.layers - head).each { |layer| layer.trainable = false }

      assert_equal [[8, 8], [8], [8, 3], [3]], keras.trainable_weights.map(&:shape)
    end
  end

  def test_each_head_saves_and_loads
    %w[distilbert xlm-roberta].each do |type|
      model = Tf::Pretrained.load(write(type:), labels: %i[a b c])
      answer = model.classify("good film")

      assert_in_delta 1, answer.sum { _1[:score] }
      assert_equal answer, Tf::Pretrained.load(model.save("#{@root}/saved")).classify("good film")
    end
  end

  def test_rank_and_classify_apply_the_configs_activation
    model = Tf::Pretrained.load(write, labels: %w[match])
    logits = model.keras.call(model.preprocess(TEXTS.map { ["good", _1] })).value.flatten
    config = JSON.load_file("#{model.save("#{@root}/ranker")}/config.json")
    config["sentence_transformers"] = {activation_fn: "torch.nn.modules.linear.Identity"}
    File.write("#{@root}/ranker/config.json", JSON.generate(config))
    ranked = Tf::Pretrained.load("#{@root}/ranker").rank("good", TEXTS)

    assert_near logits.sort.reverse, ranked.map { _1[:score] }
    assert_equal logits.index(logits.max), ranked.first[:index]
    assert_near Tf.sigmoid([logits.max]), model.rank("good", TEXTS, top: 1).map { _1[:score] }
    assert_near Tf.sigmoid([logits.first]), model.classify([%w[good good]]).first.map { _1[:score] }
  end

  def test_misuse_is_explained
    folder = write
    assert_error(Tf::FailedPreconditionError, /no head/) { Tf::Pretrained.load(folder).classify("good") }
    assert_error(Tf::FailedPreconditionError, /neither an empty folder/) { Tf::Pretrained.load(folder).save(@root) }
    assert_error(Tf::NotFoundError, /no folder/) { Tf::Pretrained.load("#{@root}/absent") }
    assert_refused(/distinct/) { Tf::Pretrained.load(folder, labels: %w[a a]) }
    assert_refused(/trained first/) { Tf::Pretrained.load(folder, labels: %w[a b], optimize: true) }
  end

  def test_threads_and_a_forked_child_share_a_model
    model = tiny
    expected = model.embed(TEXTS).value
    child = fork { exit!(model.embed(TEXTS).value == expected) }

    assert_predicate Process.wait2(child).last, :success?
    assert_equal [expected] * 3, Array.new(3) { Thread.new { model.embed(TEXTS).value } }.map(&:value)
  end

  def test_the_registry_serves_it_optimized
    expected = Tf::Pretrained.load(TinyTextModel.write("#{@root}/search/2", type: "roberta")).embed(TEXTS)
    Tf.models.folder = @root
    Tf.models.optimize = {search: true}
    model = Tf.models[:search]

    assert_predicate model, :optimized?
    assert_same model, Tf.models[:search]
    2.times { assert_near expected, model.embed(TEXTS) }
    assert_error(Tf::UnimplementedError, /only predicts/) { model.keras }
    cached = Dir.glob("**/*", base: ENV.fetch("TENSORFLOW_CACHE"))

    assert_near expected, Tf.models.reload(:search).embed(TEXTS)
    assert_equal cached, Dir.glob("**/*", base: ENV.fetch("TENSORFLOW_CACHE"))
  ensure
    Tf.models.folder = nil
    Tf.models.optimize = false
  end
end
