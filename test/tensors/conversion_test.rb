# frozen_string_literal: true

require "test_helper"
require "bigdecimal"
require "pathname"

class ConversionTest < Minitest::Test
  INTEGERS = [8, 16, 32, 64].flat_map do |bits|
    [[:"int#{bits}", -(2**(bits - 1))..(2**(bits - 1)) - 1], [:"uint#{bits}", 0..(2**bits) - 1]]
  end.to_h.freeze
  SINGLE = ->(random) { [random.rand(-1e6..1e6)].pack("f").unpack1("f") }
  GENERATORS = {
    float: SINGLE, double: ->(random) { random.rand(-1e200..1e200) }, half: ->(random) { random.rand(-999..999) / 8.0 },
    bfloat16: ->(random) { random.rand(-99..99) / 4.0 }, bool: ->(random) { random.rand < 0.5 },
    complex64: ->(random) { Complex(SINGLE.call(random), SINGLE.call(random)) },
    complex128: ->(random) { Complex(random.rand, random.rand) }, qint8: ->(random) { random.rand(-128..127) },
    string: ->(random) { "\xFF".b + random.bytes(random.rand(60)) },
    **INTEGERS.transform_values { |range| ->(random) { [*range.minmax, random.rand(range)].sample(random:) } }
  }.freeze

  GENERATORS.each do |dtype, generate|
    define_method(:"test_#{dtype}_round_trips") do
      random = Random.new(2026)
      40.times do
        shape = Array.new(random.rand(5)) { random.rand(1..4) }
        values = nested(shape) { generate.call(random) }
        tensor = Tf.constant(values, dtype:)

        assert_equal [values, shape, dtype], [tensor.value, tensor.shape, tensor.dtype]
        assert_equal tensor, Tf::Tensor.from_binary(tensor.to_binary, dtype:, shape:) unless dtype == :string
      end
    end
  end

  def test_inference
    {
      1 => :int32, [1, 2**31] => :int64, [1, 2.5] => :float, 1r / 2 => :float, BigDecimal("0.5") => :float,
      [1, 2i] => :complex128, [] => :float, [[], []] => :float, true => :bool, "a" => :string, Pathname("a") => :string
    }.each { |value, dtype| assert_equal dtype, Tf.constant(value).dtype, value.inspect }
  end

  def test_mixed_kinds
    [[1, "a"], [true, 1], [["a"], [1.5]]].each do |value|
      assert_refused(/\AUnable to infer data type\z/) { Tf.constant(value) }
    end
  end

  def test_dtype_spellings
    assert_equal(%i[float double half int64 int32],
                 [:float32, "float64", :float16, "INT64", 3].map { Tf.constant(1, dtype: _1).dtype })
    assert_refused(/:flaot is not a dtype/) { Tf.constant(1, dtype: :flaot) }
  end

  def test_nothing_is_lost_silently
    assert_refused(/ragged.*at \[1\]/) { Tf.constant([[1, 2], [3]]) }
    assert_refused(/nil at \[2\]\[0\]/) { Tf.constant([[1], [2], [nil]]) }
    assert_refused(/1.5 at \[1\] does not fit int32/) { Tf.constant([1, 1.5], dtype: :int32) }
    assert_refused(/300 at \[0\] does not fit uint8/) { Tf.constant([300], dtype: :uint8) }
    assert_refused(/does not fit float/) { Tf.constant(1e300) }
    assert_refused(/does not fit int64/) { Tf.constant(2**64) }
  end

  def test_a_plain_operand_is_not_wrapped_into_range
    assert_refused(/257.* does not fit int8/) { Tf.subtract(Tf.constant([1, 2], dtype: :int8), [257, 258]) }
  end

  def test_self_containing_and_deep_arrays
    assert_refused(/contains itself/) { Tf.constant([].tap { _1 << _1 }) }
    assert_refused(/contains itself/) { Tf.constant([1].tap { _1 << _1 }) }
    assert_equal 64, Tf.constant(64.times.reduce(1) { |inner, _| [inner] }).num_dims
    assert_refused(/more than 64 deep/) { Tf.constant(100_000.times.reduce(1) { |inner, _| [inner] }) }
    assert_raises(Tf::ResourceExhaustedError) { Tf.constant(50.times.reduce(1) { |inner, _| [inner, inner] }) }
  end

  def test_strings_keep_every_byte
    strings = ["", "a\0b", "é", File.binread("#{ROOT}/test/fixtures/tiny.webp")]

    assert_equal strings, Tf.identity(strings).value
    assert_equal %w[UTF-8 ASCII-8BIT], Tf.constant(["é".b, "\xFF"]).value.map { _1.encoding.to_s }
  end

  def test_a_plain_value_takes_the_tensors_dtype_on_either_side
    double = Tf.constant([0.5], dtype: :double)

    assert_tensor [0.6], :double, double + 0.1
    assert_tensor [1.5], :double, 2 - double
    assert_refused(/dtype:.*Tf\.cast/) { Tf.ones([2]) * 0.5 }
    assert_refused(/dtype:.*Tf\.cast/) { Tf.ones([2]) * Tf.constant(0.5) }
  end

  def test_arrays_of_tensors_and_variables
    assert_tensor [[1.0, 2.0], [3.0, 4.0]], :float, Tf.constant([Tf.constant([1.0, 2.0]), [Tf::Variable.new(3.0), 4]])
  end

  def test_binary_input_is_checked
    assert_refused(/takes 8 bytes, got 7/) { Tf::Tensor.from_binary("\0" * 7, dtype: :float, shape: [2]) }
    assert_refused(/bool is 0 or 1/) { Tf::Tensor.from_binary("\2", dtype: :bool, shape: []) }
    assert_refused(/negative/) { Tf::Tensor.from_binary("", dtype: :float, shape: [0, -1]) }
    assert_refused(/too many/) { Tf::Tensor.from_binary("", dtype: :float, shape: [2**40, 2**40, 0]) }
    %i[string variant resource].each do |dtype|
      assert_refused(/no binary form/) { Tf::Tensor.from_binary("\0" * 24, dtype:, shape: []) }
    end
  end

  def test_bfloat16_casts_to_the_same_number
    assert_tensor 1.0, :float, Tf.cast(Tf.constant(1.0, dtype: :bfloat16), :float)
  end

  private

  def nested(shape, &) = shape.empty? ? yield : Array.new(shape.first) { nested(shape.drop(1), &) }
end
