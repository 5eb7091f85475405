# frozen_string_literal: true

require "test_helper"
require "yaml"

class StoredDataTest < Minitest::Test
  STORED = "#{ROOT}/test/fixtures/stored".freeze
  ACTIVE_JOB = 'require "active_job"'

  def samples = [Tf.constant([[1.5, -2.0]], dtype: :half), Tf.constant(["é", "\xFF\0"]), Tf.constant(2**40)]
  def revive(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad
  def read_yaml(text) = YAML.safe_load(text, permitted_classes: [Tf::Tensor, Tf::Variable, Tf::TensorSpec])

  def test_marshal_and_yaml_round_trips_every_dtype_and_empty_shapes
    %i[float double bfloat16 int8 uint64 bool complex64 qint8 string].product([[], [2, 0], [2, 3]]) do |dtype, shape|
      tensor = Tf.fill(shape, Tf.constant(dtype == :string ? "a" : 1, dtype:))

      assert_equal tensor, revive(Marshal.dump(tensor))
      assert_equal [tensor] * 2, read_yaml(YAML.dump([tensor] * 2))
    end
    assert_refused(/no binary form/) { Marshal.dump(Tf.var_handle_op(:float, [])) }
  end

  def test_marshal_data_of_version_one
    *tensors, variable, spec, outputs = revive(File.binread("#{STORED}/version1.marshal"))

    assert_equal samples, tensors
    assert_equal [[1, 2], "w", false], [variable.value, variable.name, variable.trainable?]
    assert_equal [Tf::TensorSpec.new([nil, 2], :int8, name: "x"), true, 2**40], [spec, spec.frozen?, outputs[:y].value]
  end

  def test_marshal_data_is_checked
    {
      [2, "float", [], "1234"] => /version 2.*later release/, [1, "float", [2**40], "1234"] => /takes \d+ bytes, got 4/,
      [1, "resource", [], ""] => /no binary form/, [1, "string", [2], ["a"]] => /do not match/, nil => /version nil/
    }.each { |fields, cause| assert_refused(cause, Tf::DataLossError) { Tf::Tensor._load(Marshal.dump(fields)) } }
  end

  def test_yaml_of_version_one
    text = File.read("#{STORED}/version1.yml")
    *tensors, variable, spec = stored = read_yaml(text)

    assert_equal samples, tensors
    assert_equal [[1, 2], "w", false], [variable.value, variable.name, variable.trainable?]
    assert_equal [Tf::TensorSpec.new([nil, 2], :int8, name: "x"), true], [spec, spec.frozen?]
    assert_equal YAML.parse(text).grep(Psych::Nodes::Scalar).map(&:value),
                 YAML.parse(YAML.dump(stored)).grep(Psych::Nodes::Scalar).map(&:value)
  end

  def test_yaml_may_load_before_or_after_the_gem
    read = %(require "yaml"; YAML.unsafe_load_file("#{STORED}/version1.yml").first.value)
    prediction = %(Tf.load_model("#{MODELS}/frozen.pb").predict([[1] * 4]))

    ["", 'require "yaml"'].each { |before| assert_equal [[1.5, -2.0]], in_child(read, before:) }
    assert_equal [[10.0]], in_child(%(require "yaml"; YAML.unsafe_load(YAML.dump(#{prediction}))[:y].value))
  end

  def test_yaml_without_a_version
    spec = "--- !ruby/object:TensorFlow::TensorSpec\nshape:\n-\n- 2\ndtype: :int8\nname: x\n"

    assert_equal Tf::TensorSpec.new([nil, 2], :int8, name: "x"), YAML.unsafe_load(spec)
    assert_refused(/holds none/, Tf::DataLossError) { read_yaml("--- !ruby/object:TensorFlow::Tensor {}") }
  end

  def test_yaml_is_checked
    text = File.read("#{STORED}/version1.yml")
    {
      ['"version":1', '"version":2'] => /tensor has version 2/,
      ["version: 1", "version: 2"] => /variable has version 2/,
      ["[1,2]", "[1,3]"] => /takes 6 bytes/, ['{"', ""] => /not JSON/, [/'.*?'/, "'[1]'"] => /version nil/
    }.each { |change, cause| assert_refused(cause, Tf::DataLossError) { read_yaml(text.sub(*change)) } }
  end

  def test_json
    assert_equal '{"y":[[1.5,null]]}', {y: Tf.constant([[1.5, Float::NAN]])}.to_json
    assert_equal [3, [[1, 2]], ["é"]], [Tf::Variable.new(3), Tf.constant([1 + 2i]), Tf.constant(["é"])].map(&:as_json)
  end

  def test_job_payloads_of_version_one
    needs "active_job"
    read, written = in_child(<<~RUBY, before: ACTIVE_JOB)
      tensors = ActiveJob::Base && ActiveJob::Arguments.deserialize(JSON.load_file("#{STORED}/version1.json"))
      [tensors.map(&:inspect), ActiveJob::Arguments.serialize(tensors)]
    RUBY

    assert_equal [samples.map(&:inspect), JSON.load_file("#{STORED}/version1.json")], [read, written]
  end

  def test_job_payloads_are_checked
    needs "active_job"
    messages = in_child(<<~RUBY, before: ACTIVE_JOB)
      good, = ActiveJob::Base && JSON.load_file("#{STORED}/version1.json")
      [{"version" => 9}, {"data" => "?"}, {"data" => nil}, {"shape" => [3]}, {"dtype" => "File"}].map do |change|
        ActiveJob::Arguments.deserialize([good.merge(change)])
      rescue ActiveJob::DeserializationError => e
        e.message
      end
    RUBY

    patterns = [/version 9/, /Base64/, /Base64/, /takes 6 bytes/, /not a dtype/]
    patterns.zip(messages) { |pattern, message| assert_match pattern, message }
  end
end
