# frozen_string_literal: true

require "test_helper"
require "tensorflow/cli"
require "tensorflow/cli/model_report"

class SavedFunctionTest < Minitest::Test
  FOLDER = File.join(ROOT, "test/fixtures/saved_functions")

  def self.arguments = @arguments ||= Tf.load_model("#{FOLDER}/arguments")

  def saved(name) = self.class.arguments.functions.fetch(name)
  def scaler = @scaler ||= load_fixture("scaler")

  def test_a_module_without_a_signature_is_callable
    assert_empty scaler.signatures
    assert_tensor [[2, 6]], :float, scaler.call([[1, 2]])
    assert_equal [[[3, 7]]] * 2, [scaler.call([[1, 2]], true), scaler.call(training: true, x: [[1, 2]])].map(&:value)
    assert_refused(/use its call/, Tf::NotFoundError) { scaler.predict([[1, 2]]) }
  end

  def test_which_function_is_called
    assert_refused(/no __call__; call one of its functions \["bare", /, Tf::NotFoundError) do
      self.class.arguments.call(1)
    end
    assert_refused(/no functions; use predict/, Tf::NotFoundError) { load_fixture("churn").call(1) }
    assert_refused(/use predict/, Tf::UnimplementedError) { load_fixture("frozen.pb").call(1) }
    assert_refused(/closed/, Tf::FailedPreconditionError) { scaler.tap(&:close).call([[1, 2]]) }
    assert_empty load_fixture("legacy", tags: %w[serve gpu]).functions
    refute self.class.arguments.functions.key?(:untraced)
  end

  def test_parameters_and_defaults
    assert_equal [7, -1], [saved(:named).call(1, z: 2), saved(:named).call(a: 2, "z" => 2, x: 1)].map(&:value)
    assert_equal 13, saved(:rest).call(5, 2, "odd-name": 10).value
    assert_equal [6, 6], [saved(:short).call(2), saved(:short).call(2, n: 3)].map(&:value)
    assert_refused(/n must be 3/) { saved(:short).call(2, 4) }
  end

  def test_a_bare_concrete_function
    calls = [saved(:bare).call(2, 5, 1), saved(:bare).call(2, y: 1), saved(:bare).call(2, 1)]

    assert_equal [9] * 3, calls.map(&:value)
    assert_equal 3, saved(:pruned).call(2).value
  end

  def test_the_trace_that_fits_runs
    assert_tensor [2], :int32, saved(:by_dtype).call(Tf.constant([1]))
    assert_tensor [2], :float, saved(:by_dtype).call([1.0])
    assert_tensor "aa", :string, saved(:by_dtype).call("a")
    assert_equal([1, 2], [[1], [[1]]].map { saved(:by_shape).call(_1).value })
    assert_equal(%w[7 tensor tensor fast], [7, 8, Tf.constant(7), :fast].map { saved(:by_value).call(_1).value })
    assert_equal(%i[int64 double], %i[int64 float64].map { saved(:cast).call(1, _1).dtype })
  end

  def test_structures
    point = Struct.new(:x, :y).new(1, 4)
    result = saved(:nested).call({"a" => 9, b: [2, "text"]}, point)

    assert_equal({"y" => 3, "x" => 7}, result[:a].transform_values(&:value))
    assert_equal ["text", nil, 7], [result[:z][0].value, result[:z][1], result.dig(:a, :x).value]
    assert_equal [[2]], saved(:features).call(b: [[1]], a: [[3]]).value
  end

  def test_ragged_and_sparse_tensors
    rows = [[1.0, 2.0], [], [3.0]]

    assert_equal [[[2, 4], [], [6]], [2, 0, 1]], saved(:ragged).call(Tf::Ragged.constant(rows)).map(&:to_a)
    assert_equal [[2, 4], [], [6]], saved(:ragged).call(rows).first.to_a
    assert_equal [[0], [5], [0]], Tf::Sparse.to_dense(saved(:sparse).call(Tf::Sparse.from_dense([[0, 5.0, 0]]))).value
    assert_includes saved(:sparse).to_s, "(s: sparse float[nil, 3])"
  end

  def test_a_variable_as_an_argument
    variable = Tf::Variable.new(3.0)

    assert_equal 9, saved(:square).call(variable).value
    assert_equal 6, gradient_of(variable) { saved(:square).call(variable) }.value
    assert_refused(/v: expected a variable float\[\]/) { saved(:square).call(3.0) }
  end

  def test_the_error_lists_what_it_takes
    error = assert_raises(Tf::InvalidArgumentError) { scaler.call([1, 2]) }

    assert_includes error.message, "__call__(x: float[nil, 2], training: true) -> float[nil, 2]"
    assert_includes error.message, "x: expected shape [nil, 2], got [2]"
    assert_refused(/x is missing/) { scaler.call }
    assert_refused(/there is no parameter mask/) { scaler.call([[1, 2]], mask: nil) }
    assert_refused(/too many arguments/) { scaler.call([[1, 2]], true, 1) }
    assert_refused(/x is given twice/) { scaler.call([[1, 2]], x: [[1, 2]]) }
    assert_refused(/training must be false/) { scaler.call([[1, 2]], training: nil) }
    assert_refused(/row must be a Hash of \["a", "b"\]/) { saved(:features).call({a: [[1]]}) }
  end

  def test_in_a_trace_a_dataset_and_a_tape
    traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil)]) { |x| scaler.call(x) }
    rows = Tf::Data::Dataset.from_tensor_slices([[1.0], [2.0]]).map(&scaler.functions[:scale])

    assert_equal [[2, 6]], traced.call([[1, 2]]).value
    assert_raises(Tf::InvalidArgumentError) { traced.call([1, 2]) }
    assert_equal [[2], [4]], rows.map(&:itself).to_a.map(&:value)
    assert_equal [1, 2], gradient_of(*scaler.variables) { scaler.call([[1, 2]]) }.value
  end

  def test_inspect_shows_the_functions
    line = "scale(x: float[nil], by: float[]) -> float[nil]"

    assert_includes scaler.inspect, "\n  function #{line}>"
    assert_equal "#<TensorFlow::Model::SavedFunction #{line}>", scaler.functions[:scale].inspect
    assert_includes Tf.const_get(:CLI)::ModelReport.new(scaler, "m", {}).to_s, "Function \"scale\"\n  #{line}\n"
  end

  def test_tables_and_slots_come_back_and_change
    model, other = Array.new(2) { Tf.load_model("#{FOLDER}/state") }

    assert_nil model.functions[:put].call(["b"], [2])
    assert_equal([[1, 2], [1, -1]], [model, other].map { _1.functions[:get].call(%w[a b]).value })
    assert_equal [-0.25, -1.125], Array.new(2) { model.predict(1)[:weight].value }
    assert_equal([[-1.125], [0.5]], [model, other].map { _1.variables.map(&:value) })
  end

  def test_a_keras_file_shows_its_variables_and_is_callable
    Dir.mktmpdir do |folder|
      layers = [Tf::Keras::Input([1]), Tf::Keras::Layers::Dense.new(1, use_bias: false)]
      model = Tf.load_model(Tf::Keras::Sequential.new(layers).save("#{folder}/m.keras"))
      model.trainable_variables.first.assign([[4]])

      assert_equal [[[8]]] * 2, [model.call([[2]], training: false), *model.predict([[2]]).values].map(&:value)
      assert_equal 1, model.variables.size
    end
  end
end
