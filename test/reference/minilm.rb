# frozen_string_literal: true

require "test_helper"
require "json"

# all-MiniLM-L6-v2 from the hub, against the embeddings that test/oracle/pretrained_texts.py recorded.
class RecordedMiniLmTest < Minitest::Test
  RECORD = JSON.load_file("#{ROOT}/test/fixtures/pretrained/minilm.json")

  def test_its_embeddings_are_those_of_sentence_transformers
    [false, true].each do |optimize|
      model = Tf::Pretrained.load(RECORD["name"], optimize:)
      error = Tf.abs(model.embed(RECORD["texts"]) - Tf.constant(RECORD["embeddings"])).max.value

      assert_equal optimize, model.optimized?, model.inspect
      assert_operator error, :<, 1e-4
    end
  end

  def test_int8_weights_keep_their_direction
    model = Tf::Pretrained.load(RECORD["name"], optimize: :int8)
    cosines = (model.embed(RECORD["texts"]) * Tf.constant(RECORD["embeddings"])).sum(axis: 1)

    assert_predicate model, :optimized?
    assert_operator cosines.min.value, :>, 0.98
  end
end
