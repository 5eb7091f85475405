# frozen_string_literal: true

require "test_helper"

# Models of test/oracle/record_ragged.py, with ragged and sparse inputs and outputs.
class ModelCompositesTest < Minitest::Test
  FOLDER = "#{ROOT}/test/fixtures/composites".freeze
  NESTED = [[[1, 2], []], [[3]]].freeze

  def words = Tf.load_model("#{FOLDER}/words")
  def graph = Tf.load_model("#{FOLDER}/graph")

  def test_a_restored_model_gives_them
    model = words
    predict = ->(text) { model.predict(text, signature: :serving_default).values_at(:words, :count, :bag) }
    rows = Tf::Ragged.constant([%w[a b], %w[c]])

    [predict, Tf.function(&predict)].each do |function|
      assert_equal [rows, rows.row_lengths, rows.to_sparse], function.call(Tf.constant(["a b", "c"]))
    end
    assert_equal [2.0], model.variables.map(&:value)
  end

  def test_the_only_dense_signature_is_the_default
    model = words

    assert_equal %w[length serving_default], model.signatures.keys
    assert_equal [3], model.predict(["a b"])[:length].value
  end
end
