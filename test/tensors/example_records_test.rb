# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class ExampleRecordsTest < Minitest::Test
  include CheckedCalls

  FOLDER = "#{ROOT}/test/fixtures/examples".freeze
  RECORDED = File.readlines("#{FOLDER}/parsed.jsonl").map { JSON.parse(_1) }
  Fixed = Tf::IO::FixedLenFeature
  AGE = {age: Fixed.new([], :int64)}.freeze

  def test_batches_parse_as_in_python
    RECORDED.product(%w[batch none]) do |recorded, size|
      serialized = Tf.constant(size == "batch" ? people : [], dtype: :string)
      parse = proc { Tf::IO.parse_example(_1, features_of(recorded)) }
      traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :string)], &parse)

      [parse, traced].each { |way| assert_parsed(recorded[size], recorded) { way.call(serialized) } }
    end
  end

  def test_a_feature_is_neither_ragged_nor_sparse
    [Tf::Ragged.constant([[1], []]), Tf::Sparse.from_dense([0, 1])].each do |value|
      assert_refused(/an Example holds numbers.*got .*(Ragged|Sparse)Tensor/) { Tf::IO.serialize_example({a: value}) }
    end
  end

  def test_single_records_parse_as_in_python
    RECORDED.each do |recorded|
      parse = proc { Tf::IO.parse_single_example(_1, features_of(recorded)) }
      traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil, :string)], &parse)

      people.zip(recorded["singles"]).product([parse, traced]) do |(record, wanted), way|
        assert_parsed(wanted, recorded) { way.call(record) }
      end
    end
  end

  def test_datasets_parse_before_or_after_batching
    RECORDED.select { _1["batch"] }.each do |recorded|
      features = features_of(recorded)

      assert_parsed(recorded["batch"], recorded) { dataset.batch(3).map { Tf::IO.parse_example(_1, features) }.first }
      singles = dataset.map { Tf::IO.parse_single_example(_1, features) }

      assert_equal recorded["singles"], singles.to_a.map { described(_1) }
    end
  end

  def test_single_sparse_records_batch_as_a_parsed_batch
    tags = {tags: Tf::IO::VarLenFeature.new(:string)}
    singles = dataset.map { Tf::IO.parse_single_example(_1, tags) }

    assert_equal Tf::IO.parse_example(people, tags), singles.batch(3).first
  end

  def test_a_trace_knows_the_shapes
    features = {at: Fixed.new([2], :float), grid: Tf::IO::FixedLenSequenceFeature.new([3], :int64, true)}
    parsed = dataset.batch(2).map { Tf::IO.parse_example(_1, features) }

    assert_equal({at: [nil, 2], grid: [nil, nil, 3]}, parsed.element_spec.transform_values(&:shape))
  end

  def test_a_default_may_be_computed
    parse = Tf.function { |age| Tf::IO.parse_example([""], {age: Fixed.new([1], :float, default_value: age)}) }

    assert_equal [[[1.0]], [[2.0]]], [1.0, 2.0].map { parse.call(Tf.constant(_1))[:age].value }
  end

  def test_signatures
    features = {age: checked(Fixed, :new, shape: [], dtype: :int64),
                tags: checked(Tf::IO::RaggedFeature, :new, :string),
                at: checked(Tf::IO::VarLenFeature, :new, :float),
                grid: checked(Tf::IO::FixedLenSequenceFeature, :new, [], :int64, allow_missing: true)}
    read features[:age], :shape, :dtype, :default_value
    read features[:grid], :shape, :allow_missing, :default_value
    read features[:tags], :value_key, :row_splits_dtype
    checked Tf::IO, :parse_example, checked(Tf::IO, :serialize_example, [{age: 1, tags: %i[a]}], features), features
    checked Tf::IO, :parse_single_example, checked(Tf::IO, :serialize_example, {age: 1, at: nil}), features
  end

  def test_bad_features_and_records
    assert_refused(/at least one feature/) { Tf::IO.parse_example([""], {}) }
    assert_refused(/:age must be a FixedLenFeature.* got :int64/) { Tf::IO.parse_example([""], {age: :int64}) }
    assert_refused(/"age" is given twice/) { Tf::IO.parse_example([""], {**AGE, "age" => AGE[:age]}) }
    assert_refused(/"at": default_value must have shape \[2\]/) { parse_one("", Fixed.new([2], :float, 0), :at) }
    assert_refused(/serialized must have rank 0 to 1/) { Tf::IO.parse_example([people], AGE) }
    assert_refused(/serialized must have rank 0,/) { Tf::IO.parse_single_example(people, AGE) }
    assert_refused(/Could not parse/) { Tf::IO.parse_example(['{"age": 31}'], AGE) }
    assert_refused(/Ann.*age/) { Tf::IO.parse_example([""], AGE, example_names: ["Ann"]) }
    assert_refused(/partitions:/, Tf::UnimplementedError) { Tf::IO::RaggedFeature.new(:int64, partitions: [1]) }
  end

  def test_records_have_pythons_bytes
    records = JSON.parse(File.read("#{FOLDER}/people.json"))

    assert_equal people.map(&:b), Tf::IO.serialize_example(records.map { _1.to_a.reverse.to_h })
  end

  def test_what_each_value_becomes
    {
      [:int64, [3]] => [3, [[3]], Tf.constant(3, dtype: :uint8), Tf::Variable.new([3])],
      [:int64, [1, 0]] => [[true, false], Tf.constant([true, false]), [Tf.constant(1), 0]],
      [:float, [1.0, 0.5]] => [[1, 0.5], [1r, 0.5r], Tf.constant([[1], [0.5]], dtype: :double)],
      [:string, %w[é]] => ["é", :é, "é".b, Tf.constant("é")]
    }.each do |(dtype, wanted), values|
      values.each { assert_equal wanted, round_trip(_1, dtype), _1.inspect }
    end
  end

  def test_a_type_may_be_given
    assert_equal [31.0, 1.0], round_trip([31, true], :float, {"x" => :float, unused: :string})
    assert_equal [31.0], round_trip(Tf.constant(31), :float, {x: Fixed.new([], :float)})
    assert_equal [31.0], round_trip(31, :float, {y: Tf::IO::RaggedFeature.new(:float, value_key: :x)})
  end

  def test_nil_is_missing_and_an_empty_list_suits_any_type
    assert_equal 9, parse_one(Tf::IO.serialize_example(x: nil), Fixed.new([], :int64, 9))
    %i[float int64 string].each { |dtype| assert_equal [[], []], [{}, {x: dtype}].map { round_trip([], dtype, _1) } }
  end

  def test_a_feature_may_have_a_parameters_name
    record = Tf::IO.serialize_example(name: "Ann", record: "b", types: "c")

    assert_equal %w[Ann b c], %i[name record types].map { parse_one(record, Fixed.new([], :string), _1) }
  end

  def test_values_that_no_feature_holds
    [2**63, [1, "a"], ["a", 1], [1, nil], [[1], [2, 3]], Time.at(0), 1i, {a: 1}].each do |value|
      assert_refused(/\Athe feature "x": /) { Tf::IO.serialize_example(x: value) }
    end
    [[1.5, :int64], ["1", :float], [1, :string], [1, :double]].each do |value, type|
      assert_refused(/\Athe feature "x": /) { Tf::IO.serialize_example({x: value}, {x: type}) }
    end
    assert_refused(/second Hash itself/) { Tf::IO.serialize_example({x: 1}, types: {x: :float}) }
    assert_refused(/a record must be a Hash/) { Tf::IO.serialize_example([1]) }
    assert_raises(Tf::FailedPreconditionError) { Tf.function { Tf::IO.serialize_example(x: _1) }.call(Tf.ones([])) }
  end

  def test_a_model_takes_serialized_records
    model = load_fixture("examples")
    records = [{age: 30, plan: :pro}, {age: 41.0, plan: nil}]

    assert_equal [115, 20.5], model.predict(Tf::IO.serialize_example(records, age: :float))[:score].value
    assert_refused(/age.*int64.*float/m) { model.predict(Tf::IO.serialize_example(records)) }
  end

  private

  def dataset = Tf::Data::Dataset.tf_records("#{FOLDER}/people.tfrecord")
  def people = @people ||= dataset.batch(3).first.value
  def parse_one(record, feature, name = :x) = Tf::IO.parse_single_example(record, {name => feature})[name].value

  def round_trip(value, dtype, types = {})
    parse_one(Tf::IO.serialize_example({x: value}, types), Tf::IO::RaggedFeature.new(dtype))
  end

  def features_of(recorded)
    recorded["features"].transform_values { |kind, *arguments| Tf::IO.const_get("#{kind}Feature").new(*arguments) }
  end

  # nil stands for an error.
  def assert_parsed(wanted, recorded, &)
    label = recorded["features"].to_s
    wanted ? assert_equal(wanted, described(yield), label) : assert_raises(Tf::InvalidArgumentError, label, &)
  end

  def described(parsed)
    parsed.transform_values { |value| parts(value).map { [_1.dtype.name, _1.shape, [_1.value].flatten] } }
  end

  def parts(value)
    case value
    when Tf::SparseTensor then [value.indices, value.values, value.dense_shape]
    when Tf::RaggedTensor then [value.values, value.row_splits]
    else [value]
    end
  end
end
