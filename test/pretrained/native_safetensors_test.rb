# frozen_string_literal: true

require "json"
require "test_helper"

class PretrainedNativeSafetensorsTest < Minitest::Test
  Native = Tf.const_get(:Native)

  def setup
    @folder = Dir.mktmpdir
    @path = File.join(@folder, "model.safetensors")
  end

  def teardown = FileUtils.rm_rf(@folder)

  def entry(dtype, shape, offsets) = {dtype:, shape:, data_offsets: offsets}

  def read(header, data)
    json = JSON.generate(header)
    File.binwrite(@path, [json.bytesize, json, data].pack("Q<a*a*"))
    Native.read_safetensors(@path)
  end

  def summary(pairs) = pairs.map { |name, tensor| [name, tensor.dtype, tensor.shape.to_a, tensor.to_a] }

  def test_round_trip
    tensors = {
      "weights" => Tf.constant([[1.5, -2.0]]), "flags" => Tf.constant([true, false]),
      "half" => Tf.constant([0.5], dtype: :float16), "ids" => Tf.constant([2**40], dtype: :int64),
      "empty" => Tf.constant([], dtype: :float32)
    }
    Native.write_safetensors(@path, tensors.keys, tensors.values)
    assert_equal summary(tensors.sort_by(&:first)), summary(Native.read_safetensors(@path))
  end

  def test_refuses_a_file_cut_off_anywhere
    Native.write_safetensors(@path, ["a"], [Tf.constant([1.0, 2.0])])
    (File.size(@path) - 1).downto(0) do |size|
      File.truncate(@path, size)
      assert_raises(Tf::DataLossError) { Native.read_safetensors(@path) }
    end
  end

  def test_refuses_overlapping_and_huge_offsets
    [
      {a: entry("U8", [3], [0, 3]), b: entry("U8", [2], [2, 4])},
      {a: entry("U8", [2**60], [0, 2**60])},
      {a: entry("U8", [4], [0, (2**64) - 1])},
      {a: entry("F32", [2**62, 2**62], [0, 4])}
    ].each { |header| assert_raises(Tf::DataLossError) { read(header, "abcd") } }
  end

  def test_refuses_a_bool_byte_of_two
    error = assert_raises(Tf::InvalidArgumentError) { read({a: entry("BOOL", [2], [0, 2])}, "\0\2") }
    assert_match(/a bool is 0 or 1/, error.message)
  end
end
