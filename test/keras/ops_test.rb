# frozen_string_literal: true

require "test_helper"
require "support/zip_file"
require_relative "../support/checked_calls"

class KerasOpsTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Ops = Keras::Ops
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  CALLS = File.foreach("#{FIXTURES}/ops.jsonl").map { JSON.parse(_1, allow_nan: true) }.freeze
  MODEL = JSON.load_file("#{FIXTURES}/ops.json").freeze
  # Keras reads these classes, and itself writes the ones that they stand for.
  SYNONYMS = {"Abs" => "Absolute", "Amax" => "Max", "Amin" => "Min"}.freeze
  X = Tf.constant(MODEL["x"])
  FORMULAS = [
    ->(x) { (x / 2) + (x % 3) - (x**2) + -x }, ->(x) { (1 - x) * (2 * x) * (2**x) * (3 / (1 + x)) },
    ->(x) { ((x * [1, 2]) + Tf.constant([3.0, 4.0])) - [[1], [2], [3]] },
    ->(x) { ((x > 1) & (x <= 3)) | (~(x >= 1) ^ (x < 4)) }, ->(x) { x.eq(2) | x.ne(x / 1) },
    ->(x) { x[true, 1] }, ->(x) { x[true, 0..1, -1..] }, ->(x) { x[:ellipsis, nil, 0...1] }, ->(x) { x[true, ..-1] },
    ->(x) { x[true, (2..0).step(-1)] }, ->(x) { x[true, (0..).step(2)] }, ->(x) { x[true, (-1..1).step(-1)] }
  ].freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  CALLS.each_with_index do |record, index|
    define_method(:"test_#{record["function"]}_#{index}") do
      function, arguments, expected = record.values_at("function", "arguments", "result")
      assert_result expected, checked(Ops, function.to_sym, *with_tensors(arguments, &:itself))

      model, values = model_of(function, arguments)
      config = JSON.parse(JSON.generate(model.get_config))

      assert_equal record["class"], python_class(config["layers"].last)
      assert_result expected, Keras::Functional.from_config(config).predict_on_batch(values)
    end
  end

  def test_every_function_is_recorded
    assert_equal %i[ndim shape], (Ops.singleton_methods - CALLS.map { _1["function"].to_sym }).sort
    assert_equal [[nil, 3], 2, [2, 3, 2]], [Ops.shape(Keras::Input([3])), Ops.ndim(Keras::Input([3])), Ops.shape(X)]
  end

  def test_dtypes_are_promoted_as_in_keras
    operands = [*MODEL["dtypes"].keys.map { Tf.cast([1], _1) }, 1, 1.0]
    MODEL["dtypes"].each_value.zip(operands) do |names, left|
      assert_equal(names.map { Tf.cast(1, _1).dtype }, operands.map { Ops.where(true, left, _1).dtype })
    end
  end

  def test_a_product_in_another_dtype
    assert_tensor 2.0**40, :double, Ops.prod([2**20, 2**20], dtype: "float64")
  end

  def test_a_model_from_python_predicts_and_is_saved_again
    model = Keras.load_model("#{FIXTURES}/ops.keras")
    copies = [Keras.load_model(model.save("#{@folder}/a.keras")), model.dup, Marshal.load(Marshal.dump(model.dup))]

    assert_equal MODEL["layers"], model.layers.size
    [model, *copies].each { assert_close MODEL["y"], _1.predict(X) }
    assert_close MODEL["y"], Tf.load_model(model.export("#{@folder}/b")).predict(X)[:output_0]
  end

  def test_operators_and_indices_give_what_a_tensors_do
    FORMULAS.each do |formula|
      input = Keras::Input([3, 2])
      model = Keras.load_model(Keras::Model.new(input, formula.call(input)).save("#{@folder}/a.keras"))

      assert_close formula.call(X), model.predict(X)
    end
  end

  def test_the_released_operators_still_make_layers
    input = Keras::Input([2])
    layers = Keras::Model.new(input, Ops.add(input + input, 1) * 2).layers

    assert_equal [Keras::Layers::Add, Keras::Layers::Rescaling], layers.drop(1).map(&:class)
  end

  def test_a_model_trains_through_ops
    input = Keras::Input([1])
    dense = Keras::Layers::Dense.new(1, use_bias: false, kernel_initializer: :ones)
    model = Keras::Model.new(input, Ops.sum(3 * (dense.call(input)**2), axis: 1, keepdims: true))
    model.compile(optimizer: Keras::Optimizers::SGD.new(0.01), loss: :mae).fit([[1]], [0], verbose: 0)

    assert_close [[0.94]], dense.kernel
  end

  def test_arguments_go_by_position_or_by_name
    assert_equal [[3]], Ops.sum(keepdims: true, x: [[1, 2]], axis: 1).value
    assert_refused(/axis is given both/, ArgumentError) { Ops.sum([1], 0, axis: 0) }
    assert_refused(/add needs x2/, ArgumentError) { Ops.add(Keras::Input([1])) }
    assert_refused(/at most 1 arguments/, ArgumentError) { Ops.exp(1, 2) }
    assert_refused(/unknown keyword: :axes/, ArgumentError) { Ops.sum(Keras::Input([1]), axes: 0) }
  end

  def test_bad_input_is_named
    input = Keras::Input([3])

    assert_refused(/x_min must be a fixed value/) { Ops.clip(input, input, 1) }
    assert_refused(/neither train nor save a Variable/) { input / Tf::Variable.new(1.0) }
    assert_refused(/Ops.take selects by a list/) { input[true, [0, 1]] }
    assert_refused(/index 3 is out of range/) { input[true, 3] }
    assert_refused(/a condition alone/, Tf::UnimplementedError) { Ops.where(input) }
    assert_refused(/both x1 and x2/) { Ops.where(input, 1) }
    assert_refused(/constant_values needs mode/) { Ops.pad(input, 1, :reflect, 2) }
    assert_refused(/sparse: is not implemented/, Tf::UnimplementedError) { Ops.one_hot([1], 2, sparse: true) }
  end

  def test_a_file_can_name_only_the_ops_of_the_table
    {'"GetItem"' => '"InstanceEval"', '"Split"' => '"Dense"', "keras.src.ops.nn" => "keras.src.ops.image",
     '"indices_or_sections"' => '"places"'}.each do |old, new|
      entries = ZipFile.read("#{FIXTURES}/ops.keras", %w[config.json model.weights.h5])
      entries["config.json"] = entries["config.json"].sub(old, new)
      File.binwrite("#{@folder}/a.keras", ZipFile.pack(entries))

      assert_refused(/cannot be loaded.*has no.*#{new.delete('"')}/, Tf::UnimplementedError) do
        Keras.load_model("#{@folder}/a.keras")
      end
    end
  end

  private

  def python_class(node) = "#{node["module"]}.#{SYNONYMS.fetch(node["class_name"], node["class_name"])}"

  def with_tensors(value, &)
    return value.map { with_tensors(_1, &) } if value.is_a?(Array)

    value.is_a?(Hash) ? yield(Tf.constant(value["value"], dtype: value["dtype"])) : value
  end

  # A model of that one call, whose first axes have unknown sizes, and the values for its inputs.
  def model_of(function, arguments)
    values = {}
    wired = with_tensors(arguments) do |tensor|
      Keras::Input(tensor.shape.drop(1), dtype: tensor.dtype).tap { values[_1] = tensor }
    end
    [Keras::Model.new(values.keys, checked(Ops, function.to_sym, *wired)), values.values]
  end

  def assert_result(expected, actual)
    wanted, found = [with_tensors(expected, &:itself), actual].map { _1.is_a?(Array) ? _1 : [_1] }

    assert_equal wanted.map(&:dtype), found.map(&:dtype)
    wanted.zip(found) { |want, have| assert_close want, have }
  end
end
