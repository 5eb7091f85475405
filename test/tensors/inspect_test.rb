# frozen_string_literal: true

require "test_helper"
require "pp" # rubocop:disable Lint/RedundantRequireStatement

class InspectTest < Minitest::Test
  def test_floats_print_at_their_own_precision
    assert_equal "#<TensorFlow::Tensor shape=[] dtype=:float 0.1>", Tf.constant(0.1).inspect
    assert_includes Tf.constant([0.1], dtype: :half).inspect, "[0.1]"
  end

  def test_columns_align
    assert_equal <<~TEXT.chomp, Tf.constant([[1, 200], [30, 4]]).inspect
      #<TensorFlow::Tensor shape=[2, 2] dtype=:int32
        [[  1, 200],
         [ 30,   4]]>
    TEXT
  end

  def test_large_tensors_show_their_ends_within_a_budget
    assert_includes Tf.range(1001).inspect.squeeze(" "), "[ 0, 1, 2, ..., 998, 999, 1000]"
    assert_operator Tf.ones([7] * 8, dtype: :int8).inspect.count("1"), :<=, 1000
    assert_operator Tf.constant("é" * 1_000_000).inspect.size, :<, 300
  end

  def test_every_dtype_prints
    tensors = %i[bool complex64 bfloat16 uint64 qint8 string].map { |dtype| Tf.zeros([1], dtype:) }
    tensors += [Tf.var_handle_op(:float, []), Tf::RawOps.optional_none, Tf.constant([[], []]), Tf.constant("\xFF")]

    tensors.each { |tensor| assert_includes tensor.pretty_inspect, "shape=#{tensor.shape} dtype=:#{tensor.dtype}" }
  end

  def test_a_variable_shows_its_name
    assert_equal '#<TensorFlow::Variable "w" shape=[1] dtype=:int32 [1]>', Tf::Variable.new([1], name: "w").inspect
  end

  def test_mistyped_names_get_suggestions
    assert_includes assert_raises(NoMethodError) { Tf.reduce_summ(1) }.corrections, :reduce_sum
    assert_includes assert_raises(NoMethodError) { Tf::RawOps.mat_mull }.corrections, :mat_mul
  end

  def test_a_function_called_in_the_wrong_place_says_where_it_is
    tensor = Tf.constant([4.0])

    assert_match(/use Tf::NN.softmax/, assert_raises(NoMethodError) { Tf.softmax(tensor) }.message)
    assert_match(/use Tf::Random$/, assert_raises(NoMethodError) { Tf.random }.message)
    assert_match(/use Tf::SavedModel$/, assert_raises(NoMethodError) { Tf.saved_model }.message)
    assert_match(/use Tf.sqrt/, assert_raises(NoMethodError) { tensor.sqrt }.message)
    refute_match(/use Tf/, assert_raises(NoMethodError) { tensor.nonsense }.message)
    assert_equal [tensor], [[tensor]].flatten
  end

  def test_only_a_function_that_could_take_the_tensor_is_suggested
    numbers = Tf.constant([4.0])
    words = Tf.constant(["a"])

    refute_match(/use Tf/, assert_raises(NoMethodError) { numbers.join }.message)
    refute_match(/use Tf/, assert_raises(NoMethodError) { words.softmax }.message)
    assert_match(/use Tf::Strings.join/, assert_raises(NoMethodError) { words.join }.message)
  end

  def test_completion_sees_the_functions
    assert_empty %i[matmul reduce_sum constant] - Tf.methods
    assert_includes Tf::RawOps.methods, :conv2d_backprop_input
    refute_includes Tf.methods, :op
  end
end
