# frozen_string_literal: true

require "json"
require "test_helper"

class PretrainedTokenizerTest < Minitest::Test
  Tokenizer = Tf.const_get(:Native)::Tokenizer
  VOCABULARY = %w[[UNK] [CLS] [SEP] the cafe cat ##s 猫 !].each_with_index.to_h.freeze
  FILE = {
    version: "1.0",
    truncation: {max_length: 3, strategy: "LongestFirst", stride: 0},
    padding: {strategy: {Fixed: 32}, direction: "Right", pad_id: 0, pad_type_id: 0, pad_token: "[UNK]"},
    normalizer: {type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true},
    pre_tokenizer: {type: "BertPreTokenizer"},
    post_processor: {type: "BertProcessing", cls: ["[CLS]", 1], sep: ["[SEP]", 2]},
    model: {
      type: "WordPiece", unk_token: "[UNK]", continuing_subword_prefix: "##", max_input_chars_per_word: 100,
      vocab: VOCABULARY
    }
  }.freeze

  def tokenizer(**changes) = Tokenizer.new(JSON.generate(FILE.merge(changes)))

  def ids(text, max_length, **changes) = tokenizer(**changes).encode([text], nil, max_length).dig(0, 0)

  def test_ignores_the_padding_and_truncation_of_the_file
    assert_equal [[[1, 3, 4, 5, 6, 7, 0, 8, 2], [0] * 9], [[1, 2], [0, 0]]],
                 tokenizer.encode(["The CAFÉ\0 cats猫 🙂!", ""], nil, 16)
    assert_empty tokenizer.encode([], nil, 16)
  end

  def test_cuts_the_longer_text_of_a_pair_first
    assert_equal [[[1, 3, 3, 3, 2, 5, 2], [0, 0, 0, 0, 0, 1, 1]], [[1, 3, 3, 2, 5, 5, 2], [0, 0, 0, 0, 1, 1, 1]]],
                 tokenizer.encode(["the " * 50] * 2, ["cat", "cat " * 50], 7)
  end

  def test_the_longer_of_two_long_texts_gets_the_odd_token
    assert_equal [[1, 3, 3, 2, 5, 2], [1, 3, 2, 5, 5, 2]],
                 tokenizer.encode(["the " * 200, "the " * 100], ["cat " * 150] * 2, 6).map(&:first)
  end

  def test_a_long_text_gives_its_first_tokens
    assert_equal [1, 5, 6, 5, 2], ids("cats " * 100_000, 5)
    assert_equal [1, 0, 0, 3, 2], ids("#{"#{"x" * 300} " * 2}#{"the " * 1000}", 5)
  end

  def test_a_long_text_is_not_cut_inside_an_added_token
    content = (["the"] * 30).join(" ")
    added = {id: 9, content:, single_word: false, lstrip: false, rstrip: false, normalized: false, special: false}
    assert_equal [1, 9, 5, 2], ids("#{content} cat cat", 4, added_tokens: [added])
  end

  def test_threads_and_a_forked_child_share_one
    shared = tokenizer
    encode = -> { shared.encode(["the cats"] * 50, nil, 8).map(&:first).uniq }
    assert_equal [[[1, 3, 5, 6, 2]]] * 4, Array.new(4) { Thread.new(&encode) }.map(&:value)
    assert_predicate Process.wait2(fork { exit!(encode.call == [[1, 3, 5, 6, 2]]) }).last, :success?
  end

  def test_refuses_what_it_cannot_encode
    assert_match(/2 special tokens/, assert_raises(Tf::InvalidArgumentError) { ids("cat", 1) }.message)
    assert_match(/cannot pair/, assert_raises(Tf::InvalidArgumentError) { tokenizer.encode(["cat"], [], 8) }.message)
    model = FILE[:model].merge(unk_token: "absent")
    assert_match(/cannot tokenize text 0/, assert_raises(Tf::InvalidArgumentError) { ids("dog", 8, model:) }.message)
  end

  def test_refuses_a_damaged_file_in_silence
    huge_map = {type: "Precompiled", precompiled_charsmap: [[0xffff_ffff].pack("V")].pack("m0")}
    damages = [
      {model: nil}, {pre_tokenizer: {type: "Unheard"}}, {normalizer: {type: "Precompiled"}},
      {normalizer: {type: "Sequence", normalizers: [huge_map]}},
      {model: {type: "Unigram", unk_id: 0, vocab: [["a" * 100_000, -1.0]]}}
    ]
    printed = capture_subprocess_io do
      damages.each { |damage| assert_raises(Tf::DataLossError) { tokenizer(**damage) } }
      ["", "[" * 100_000, JSON.generate(FILE).chop].each do |json|
        assert_raises(Tf::DataLossError) { Tokenizer.new(json) }
      end
    end
    assert_equal ["", ""], printed
  end
end
