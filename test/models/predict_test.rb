# frozen_string_literal: true

require "test_helper"

class PredictTest < Minitest::Test
  ROW = {amounts: [[1, 1, 1, 1]], plan: [2]}.freeze

  def churn = @churn ||= load_fixture("churn")

  def test_inputs_in_each_form_and_outputs_by_either_key
    [churn.predict(ROW), churn.predict(**ROW), churn.predict(ROW.transform_keys(&:name))].each do |outputs|
      assert_equal({"churn" => Tf.constant([10.0]), "next_plan" => Tf.constant([3], dtype: :int64)}, outputs)
      assert_equal [outputs["churn"]] * 3,
                   [outputs[:churn], outputs.fetch(:churn), (outputs in {churn: found}) && found]
    end
  end

  def test_an_empty_batch
    assert_empty churn.predict(amounts: [], plan: [])[:churn].to_a
  end

  def test_specs_and_inspect
    assert_equal Tf::TensorSpec.new([nil, 4], :float, name: "amounts"), churn.inputs[:amounts]
    assert_equal [%w[serving_default total], %w[churn next_plan]], [churn.signatures.keys, churn.outputs.keys]
    assert_includes churn.inspect, "serving_default(amounts: float[nil, 4], plan: int64[nil]) -> {churn: float[nil]"
  end

  def test_a_bare_value_of_unknown_rank
    assert_equal [3, 6], [3, [[1, 2], [3, 0]]].map { churn.predict(_1, signature: :total)[:total].to_i }
  end

  def test_mistakes_list_what_is_right
    assert_refused(/no input "amount".*amounts: float\[nil, 4\], plan/) { churn.predict(amount: 1) }
    assert_refused(/"plan" is missing/) { churn.predict(ROW.except(:plan)) }
    assert_refused(/must be a Hash/) { churn.predict([[1]]) }
    assert_refused(/amounts: expected shape \[nil, 4\], got \[4\]; is the batch/) do
      churn.predict(**ROW, amounts: [1] * 4)
    end
    assert_refused(/plan: 1.5 at \[0\] does not fit int64/) { churn.predict(**ROW, plan: [1.5]) }
    assert_refused(/"totl".*serving_default.*total/, Tf::NotFoundError) { churn.predict(1, signature: "totl") }
  end

  def test_assets_tables_strings_and_no_default_signature
    assert_equal [1, -1, 0], load_fixture("words").predict(%w[python perl ruby])[:ids].value
  end

  def test_tensorflow_one_with_tags_odd_keys_and_defaults
    model = load_fixture("legacy", tags: %i[gpu serve])

    assert_equal [6.5], model.predict({"in/put:0 é" => [2]}, signature: "a")[:y].value
    assert_equal [7], load_fixture("legacy", tags: "train").predict("in/put:0 é": [2], bias: 1)[:y].value
    assert_refused(/pass signature: as one of \["a", "b"\]/, Tf::NotFoundError) { model.predict([2]) }
    assert_refused(/tags \["serve"\].*\["gpu", "serve"\], \["train"\]/, Tf::NotFoundError) { load_fixture("legacy") }
  end

  def test_a_frozen_graph
    assert_equal({"y" => Tf.constant([[0.0]])}, load_fixture("frozen.pb").predict([[-1] * 4]))
    inner = load_fixture("frozen.pb", inputs: "x:0", outputs: ["hidden:0"])

    assert_equal [[-10]], inner.predict([[-1] * 4])["hidden:0"].value
    assert_refused(/no tensor "z".*\["x"\].*\["y"\]/, Tf::NotFoundError) { load_fixture("frozen.pb", outputs: "z") }
    assert_refused(/no tensor "y:1"/, Tf::NotFoundError) { load_fixture("frozen.pb", outputs: "y:1") }
  end

  def test_a_graph_built_here
    graph = Tf::Graph.new
    graph.as_default { Tf.multiply(Tf.placeholder(:float, [], name: "x"), Tf::Variable.new(4.0), name: "y") }
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/graph.pb", graph.to_graph_def)

      assert_equal 8, Tf.load_model("#{folder}/graph.pb").predict(2)[:y].value
    end
  end

  def test_lite_resizes_itself
    model = load_fixture("pair.tflite")

    [3, 1, 5].each do |batch|
      assert_equal [[11]] * batch, model.predict(z: [[1] * 4] * batch, a: [[1]] * batch)[:sum].value
    end
    assert_raises(Tf::InvalidArgumentError) { model.predict(z: [[1] * 4] * 2, a: [[1]] * 3) }
    assert_equal [[2] * 4], model.predict(z: [[1] * 4], a: [[1]])[:double].value
  end

  def test_lite_with_a_fixed_batch_of_one
    model = load_fixture("int8.tflite")
    rows = [[0] * 4, [100] * 4]

    assert_equal rows.map { model.predict([_1])[:y].value.first }, model.predict(rows)[:y].value
  end

  def test_lite_outputs_whose_size_depends_on_the_values
    model = load_fixture("positives.tflite")

    [[1, -1, -1], [1, 2, 3], [-1, 2, -3], [-1, -1, -1], [*-50..50]].each do |values|
      assert_equal values.select(&:positive?), model.predict(values)[:found].value
    end
  end

  def test_a_lite_output_that_its_last_op_sizes
    assert_equal [[0], [2]], load_fixture("where.tflite").predict([1, -2, 3])[:found].value
  end

  def test_eight_threads_share_a_model
    cases = {churn => [:churn, :amounts, :plan, 0], load_fixture("pair.tflite") => [:sum, :z, :a, [0]]}
    cases.each do |model, (out, x, other, zero)|
      threads = (1..8).map do |size|
        inputs = {x => [[size] * 4] * size, other => [zero] * size}
        Thread.new { Array.new(50) { model.predict(inputs)[out].sum.to_i }.uniq }
      end

      assert_equal (1..8).map { [10 * _1 * _1] }, threads.map(&:value)
    end
  end

  def test_close_while_others_predict
    {churn => ROW, load_fixture("pair.tflite") => {z: [[1] * 4], a: [[1]]}}.each do |model, inputs|
      started = Queue.new
      threads = Array.new(3) do
        Thread.new do
          started << model.predict(inputs)
          assert_raises(Tf::FailedPreconditionError) { loop { model.predict(inputs) && Thread.pass } }
        end
      end
      3.times { started.pop }
      2.times { model.close }

      assert_equal ["this model is closed"], threads.map { _1.value.message }.uniq
    end
  end

  def test_tensor_spec
    spec = Tf::TensorSpec.new([nil, 2], :uint8, name: "x")

    assert_equal [[3, 2], [[0, 0]], true], [spec.with_batch(3).shape, spec.zeros(batch: 1).value, spec.frozen?]
    assert_tensor [[1, 2]], :uint8, spec.convert([[1, 2]])
    assert_equal spec.with_batch(1), Tf::TensorSpec.from_tensor(spec.convert([[1, 2]]), name: "x")
    refute spec.compatible?(Tf.zeros([1, 2]))
  end
end
