# frozen_string_literal: true

require "test_helper"

class StructuredValueTest < Minitest::Test
  def read(message)
    Tf::Model.name # This loads the reader.
    bytes = Tf.const_get(:Native).encode_proto(:StructuredValue, message)
    Tf.const_get(:Formats)::StructuredValue.read(bytes)
  end

  def test_plain_values
    values = [{none_value: ""}, {bool_value: false}, {int64_value: -3}, {float64_value: 0.0}, {string_value: "é"},
              {tensor_dtype_value: 9}, {tensor_shape_value: {dim: [{size: -1}, {size: 2}]}}]

    assert_equal [nil, false, -3, 0.0, "é", :int64, [nil, 2]], read(tuple_value: {values:})
    assert_nil read({})
  end

  def test_a_dict_is_sorted_and_a_named_tuple_is_not
    fields = {"b" => {int64_value: 1}, "a" => {int64_value: 2}}

    assert_equal %w[a b], read(dict_value: {fields:}).keys
    assert_equal %w[b a], read(named_tuple_value: {values: fields}).keys
  end

  def test_specs_and_tensors
    spec = {name: "x", dtype: 1, shape: {unknown_rank: true}}
    ragged = read(type_spec_value: {type_spec_class: 3, type_state: {tuple_value: {values: [{int64_value: 1}]}}})

    assert_equal Tf::TensorSpec.new(nil, :float, name: "x"), read(tensor_spec_value: spec)
    assert_equal [:ragged, [1]], [ragged.kind, ragged.state]
    assert_tensor [1.5], :float, read(tensor_value: Tf::IO.serialize_tensor([1.5]).value)
  end
end
