# frozen_string_literal: true

require "test_helper"

class VariableTest < Minitest::Test
  def test_assignments_return_self
    variable = Tf::Variable.new([1.0, 2.0], name: "w")
    before = variable.read_value

    assert_same variable, variable.assign([3, 4]).assign_add([1, 1]).assign_sub([0.5, 0.5])
    assert_equal [[3.5, 4.5], [1.0, 2.0]], [variable.value, before.value]
  end

  def test_usable_wherever_a_tensor_is
    variable = Tf::Variable.new([[1, 2]])

    assert_equal [[[2, 4]], [[0, -1]], 3, [1, 2]], [variable * 2, 1 - variable, variable.sum, variable[0]].map(&:value)
  end

  def test_another_shape_or_dtype_is_refused_and_nothing_changes
    variable = Tf::Variable.new([1.0, 2.0])

    assert_refused(/\[2\].*\[3\]/) { variable.assign([1, 2, 3]) }
    assert_refused(/\[2\].*\[\]/) { variable.assign_add(1) }
    assert_refused(/expected float, got int32/) { variable.assign(Tf.ones([2])) }
    assert_refused(/float.*int32/) { Tf::RawOps.assign_variable_op(resource: variable, value: [1, 2]) }
    assert_equal [1.0, 2.0], variable.value
  end

  def test_a_copy_is_independent
    variable = Tf::Variable.new(1)
    variable.dup.assign(2)

    assert_equal 1, variable.value
  end

  def test_resource_ops
    handle = Tf.var_handle_op(:int32, nil)

    refute Tf.var_is_initialized_op(handle).value
    assert_raises(Tf::FailedPreconditionError) { Tf.read_variable_op(handle, :int32) }
    assert_nil Tf.assign_variable_op(handle, 1)
    assert_nil Tf.assign_variable_op(handle, [1, 2])
    assert_nil Tf.assign_add_variable_op(handle, [2, 2])
    assert_nil Tf.assign_sub_variable_op(handle, [1, 0])
    assert_equal [2, 4], Tf.read_variable_op(handle, :int32).value
    refute Tf.var_is_initialized_op(Tf.var_handle_op(:int32, nil)).value
  end

  def test_a_name_shares_a_variable
    Tf.assign_variable_op(Tf.var_handle_op(:float, [], shared_name: "shared"), 5)

    assert_equal 5, Tf.read_variable_op(Tf.var_handle_op(:float, [], shared_name: "shared"), :float).value
  end
end
