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

  def test_a_saved_function_takes_and_gives_them
    results = words.call([[1], [2, 3]], [[0, 0, 4]])

    assert_equal [[2.0], [4.0, 6.0]], results["rows"].to_a
    assert_equal Tf::Sparse.from_dense([[0.0, 0.0, 8.0]]), results["bag"]
  end

  def test_the_only_dense_signature_is_the_default
    model = words

    assert_equal %w[length serving_default], model.signatures.keys
    assert_equal [3], model.predict(["a b"])[:length].value
  end

  def test_a_flat_graph_takes_and_gives_them = assert_takes_and_gives(graph)

  def test_a_session_takes_and_gives_them
    require "tensorflow/serving/graph_functions"
    functions = Tf.const_get(:Model) && Tf.const_get(:Serving)::GraphFunctions

    assert_takes_and_gives stubbing(functions, :cut, ->(*) {}) { graph }
  end

  # Its sparse output has the input's own indices and shape.
  def assert_takes_and_gives(model)
    dense = [[1.0, 0.0, 2.0]]

    [[dense, NESTED], [Tf::Sparse.from_dense(dense), Tf::Ragged.constant(NESTED)]].each do |bag, rows|
      outputs = model.predict(bag:, rows:)

      assert_equal [[3.0], [[3, 0], [3]]], outputs.values_at(:total, :sums).map(&:value)
      assert_equal Tf::Sparse.from_dense([[2.0, 0.0, 4.0]]), outputs[:bag]
    end
    assert_equal Tf::RaggedTensorSpec.new([nil, nil, nil], :int32, name: "rows"), model.inputs[:rows]
    assert_refused(/bag: expected shape \[nil, 3\]/) { model.predict(bag: [[1]], rows: NESTED) }
    assert_refused(/takes bag: sparse float\[nil, 3\], rows: ragged int32/) { model.predict(rows: NESTED) }
  end

  def test_the_command_prints_them_and_a_call_that_works
    report, = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "inspect", "#{FOLDER}/graph")

    assert_match(/input +bag +sparse float +\[nil, 3\]\n +input +rows +ragged int32 +\[nil, nil, nil\]/, report)
    assert_equal [[0]], eval(report.lines.last(2).join)[:sums].to_a # rubocop:disable Security/Eval
  end
end
