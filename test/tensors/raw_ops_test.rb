# frozen_string_literal: true

require "test_helper"

class RawOpsTest < Minitest::Test
  Raw = Tf::RawOps

  def test_every_op_of_the_library_is_described
    names = Raw.methods - Module.instance_methods - %i[describe]

    assert_operator names.size, :>, 1400
    names.each { |name| assert_includes Raw.describe(name).to_s, "Tf::RawOps.#{name} " }
  end

  def test_describe_shows_inputs_attrs_and_defaults
    assert_match(/inputs\n    a: T\n.*transpose_a: bool; default false/m, Raw.describe(:mat_mul).inspect)
  end

  # More distinct calls than a thread keeps op objects for, each made twice running and again later.
  def test_a_repeated_op_never_keeps_another_calls_attrs
    ([*1..300] * 2).flat_map { [_1, _1] }.each do |number|
      assert_equal(-number, Raw.leaky_relu(features: -1.0, alpha: number).value)
      assert_equal "a#{"\0" * number}b", Raw.string_join(inputs: %w[a b], separator: "\0" * number).value
      assert_equal number, Raw.as_string(input: 1, width: number).value.size
      assert_equal number % 3, Raw.bucketize(input: 9, boundaries: [*1..number % 3]).value
    end
  end

  def test_a_repeated_op_follows_its_inputs_and_outlives_an_error
    3.times do
      assert_equal [2, 1.0], [Raw.add_v2(x: 1, y: 1).value, Raw.add_v2(x: 0.5, y: 0.5).value]
      assert_raises(Tf::InvalidArgumentError) { Raw.add_v2(x: [1, 2], y: [1, 2, 3]) }
      assert_equal([2, 3], [2, 3].map { |count| Raw.add_n(inputs: [1] * count).value })
    end
  end

  def test_every_attr_kind
    assert_equal [[3], [6]], Raw.mat_mul(a: [[1, 2]], b: [[3]], transpose_a: true, transpose_b: false).value
    assert_equal [-0.5], Raw.leaky_relu(features: [-1.0], alpha: 0.5).value
    assert_equal "a-b", Raw.string_join(inputs: %w[a b], separator: "-").value
    assert_equal [2], Raw.squeeze(input: [[[1, 2]]], squeeze_dims: [0, 1]).shape
    assert_equal [1, 2], Raw.const(value: [1, 2], dtype: :int32).value
    assert_equal [0, 2], Raw.bucketize(input: [0, 9], boundaries: [1.5, 2]).value
    assert_refused(/\[1\].*\[2\]/) { Raw.ensure_shape(input: [1], shape: [2]) }
  end

  def test_a_function_attr
    double = Tf.function { |x| x * 2 }.concrete_function(Tf::TensorSpec.new([], :float))

    assert_equal [6.0], Raw.partitioned_call(args: [3.0], Tout: [:float], f: double).map(&:value)
  end

  def test_list_inputs_and_outputs
    assert_equal [[1], [2]], Raw.split(split_dim: 0, value: [1, 2], num_split: 2).map(&:value)
    assert_equal [[1]], Raw.unpack(value: [[1]], num: 1).map(&:value)
    assert_equal %i[int32 string], Raw.identity_n(input: [1, "a"]).map(&:dtype)
    assert_equal [[1], [0, 0]], Raw.unique(x: [1, 1]).map(&:value)
    assert_nil Raw.no_op
  end

  def test_ops_named_like_kernel_methods
    assert_equal [1], Raw.select(condition: [true], t: [1], e: [2]).value
    assert_raises(Tf::Error) { Raw.print }
    assert_equal 3, Raw.send(:add, x: 1, y: 2).value
  end

  def test_a_method_taken_before_the_first_call_repeats_without_a_warning
    assert_equal [1, 2], in_child("[-1, -2].map(&Tf::RawOps.method(:neg)).map(&:value)", before: "$VERBOSE = true")
  end

  def test_mistakes_are_named
    assert_refused(/no input or attr :transpose.*transpose_a/) { Raw.mat_mul(a: [[1]], b: [[1]], transpose: true) }
    assert_refused(/MatMul: b: is required/) { Raw.mat_mul(a: [[1]]) }
    assert_refused(/at least 1/) { Raw.add_n(inputs: []) }
    assert_refused(/takes 1 inputs/) { Raw.neg(1, 2) }
    assert_refused(/cannot convert nil/) { Raw.neg(x: nil) }
    assert_refused(/expected one of/) { Raw.mirror_pad(input: [1], paddings: [[0, 0]], mode: :wrap) }
  end
end
