# frozen_string_literal: true

require "test_helper"

class StoredDataTest < Minitest::Test
  STORED = "#{ROOT}/test/fixtures/stored".freeze
  ACTIVE_JOB = 'require "active_job"'

  def samples = [Tf.constant([[1.5, -2.0]], dtype: :half), Tf.constant(["é", "\xFF\0"]), Tf.constant(2**40)]
  def revive(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad

  def test_marshal_round_trips_every_dtype_and_empty_shapes
    %i[float double bfloat16 int8 uint64 bool complex64 qint8 string].product([[], [2, 0], [2, 3]]) do |dtype, shape|
      tensor = Tf.fill(shape, Tf.constant(dtype == :string ? "a" : 1, dtype:))

      assert_equal tensor, revive(Marshal.dump(tensor))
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
