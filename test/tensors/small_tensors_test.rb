# frozen_string_literal: true

require "test_helper"

# Small tensors are computed without TensorFlow. The core crate compares each such op with its kernel; these tests
# follow them through the public API. Naming a device sends an op to TensorFlow.
class SmallTensorsTest < Minitest::Test
  LOADED = "!Tf.const_get(:Native).library_path.nil?"
  EXPRESSIONS = [
    ->(x) { ((x * 2) - x[0]) / 4 }, ->(x) { -x.abs % 3 }, ->(x) { (x > 1) & x.ne(4) }, ->(x) { Tf.where(x < 0, 0, x) },
    ->(x) { x.cast(:int64).cast(:double) }, ->(x) { x.transpose.reshape(-1)[(-1..).step(-2)] },
    ->(x) { x[nil, :ellipsis, 1..] }, ->(x) { x[[1, 0], true] }, ->(x) { Tf.concat([x, Tf.stack([x[1], x[0]])], 0) },
    ->(x) { x.sum(axis: 0) }, ->(x) { x.max(axis: 1, keepdims: true) }, ->(x) { x.argmin(axis: 1) }
  ].freeze

  def by_kernels(&) = Tf.device("CPU:0", &)

  def test_making_reading_and_printing_load_no_library
    assert_equal [[[1.5, 2]], ["é", "x" * 30], "[1.5, 2.0]", true, [[1.5, 2]], 500_000, false], in_child(<<~RUBY)
      numbers = Tf.constant([[1.5, 2]])
      words = Tf.constant(["é", "x" * 30]).tap(&:inspect)
      large = Tf::Tensor.from_binary("\\0" * 500_000, dtype: :uint8, shape: [1000, 500]).tap(&:inspect)
      [numbers.value, words.to_a, numbers[0].inspect[/\\[1\\..*\\]/], numbers == Tf.constant([[1.5, 2]]),
       Marshal.load(Marshal.dump(numbers)).value, large.to_binary.size, #{LOADED}]
    RUBY
  end

  def test_common_ops_load_no_library
    assert_equal [[5, 11], 1, [[0, 1], [1, 2]], [2, 4], [[7, 10], [15, 22]], [4, 6], false], in_child(<<~RUBY)
      x = Tf.constant([[1.0, 2.0], [3.0, 4.0]])
      [(x * [1, 2]).sum(axis: 1).value, x[0].argmax.value, (Tf.range(2) + Tf.range(2).reshape(2, 1)).value,
       x[true, 1].value, x.matmul(x).value, x.reduce(:+).value, #{LOADED}]
    RUBY
  end

  def test_a_dot_product_of_vectors_is_that_of_the_kernels
    random = Random.new(1)
    [1, 7, 384].product(%i[float double int32]) do |size, dtype|
      a, b = Array.new(2) { Tf.constant(Array.new(size) { random.rand(-9..9) }, dtype:) }

      assert_equal by_kernels { Tf.tensordot(a, b, 1) }, Tf.tensordot(a, b, 1)
    end
    tiny = Tf.constant([1e-20, 1e-20])

    assert_equal by_kernels { Tf.tensordot(tiny, tiny, 1) }, Tf.tensordot(tiny, tiny, 1)
  end

  def test_a_dot_product_of_vectors_keeps_its_gradient_and_its_errors
    a = Tf.constant([1.0, 2.0])
    tape = Tf::GradientTape.new.tap { _1.watch(a) }

    assert_equal [2, 4], tape.gradient(tape.record { Tf.tensordot(a, a, 1) }, a).value
    assert_refused(/do not match/) { Tf.tensordot(a, Tf.constant([1.0, 2.0, 3.0]), 1) }
    assert_refused(/double/) { Tf.tensordot(a, a.cast(:double), 1) }
  end

  def test_settings_can_still_change_and_the_tensors_then_reach_kernels
    assert_equal [false, [4, 16], ["ab"], true], in_child(<<~RUBY)
      doubled = Tf.constant([1, 2]) * 2
      word = Tf.constant(["a"])
      Tf.configure(threads: 1)
      [#{LOADED}, (doubled**2).value, (word + "b").value, #{LOADED}]
    RUBY
  end

  def test_errors_are_the_same_before_and_after_the_library_loads
    mistakes = ["x + [1, 2, 3]", "x + 0.5", "x / 0", "x.reshape(3)", "x.sum(axis: 2)", "x + Tf.constant(1.0)"]
    mistakes.each do |mistake|
      before, after = in_child(<<~RUBY)
        x = Tf.constant([1, 2])
        Array.new(2) { (#{mistake} rescue [$!.class.name, $!.message]).tap { Tf.library_version } }
      RUBY

      assert_equal "TensorFlow::InvalidArgumentError", before.first, mistake
      assert_equal after, before
    end
  end

  def test_expressions_have_the_kernels_results
    %i[float double int32 int64].product(EXPRESSIONS).each do |dtype, expression|
      x = Tf.constant([[1, -2, 3], [4, 5, -6]], dtype:)
      expected = by_kernels { expression.call(x) }

      assert_equal expected, expression.call(x)
    end
  end

  def test_a_subnormal_float_is_zero_at_every_size
    [2, 2_000_000].each do |size|
      tiny = Tf.fill([size], 1e-20)

      assert_equal [0.0, 0.0], (tiny * tiny)[..1].value
      assert_equal [false, false], (Tf.fill([size], 1e-40) > 0)[..1].value
    end
  end

  def test_a_row_outlives_its_tensor_and_reaches_a_kernel
    rows = Array.new(50) { |index| (Tf.range(50 * 17).reshape(50, 17) + index)[index] }
    GC.start

    assert_equal Array.new(50) { |index| Array.new(17) { (index * 18) + _1 } }, rows.map { (_1**1).value }
  end

  def test_a_kept_row_does_not_keep_its_batch
    linux_only

    assert_operator in_child(<<~RUBY), :<, 150
      batch = Tf.ones([6000, 10], dtype: :float)
      before = resident_mb
      rows = Array.new(3000) { (batch * _1)[1] }
      resident_mb - before if rows.last.value.first == 2999
    RUBY
  end

  def test_an_op_in_place_changes_its_input_at_every_size_and_offset
    [Tf.ones([4], dtype: :int32), Tf.ones([64], dtype: :int32), Tf.ones([2, 10], dtype: :int32)[1]].each do |x|
      Tf::RawOps.inplace_add(x:, i: [0], v: [5])

      assert_equal [6] * 3, [x, x + 0, Tf.identity(x)].map { _1.value.first }
    end
  end

  def test_a_sum_of_one_element_keeps_the_sign_of_a_zero
    [Tf.constant(-0.0).sum, Tf.constant([-0.0]).sum, Tf.constant([[-0.0]]).mean(axis: 1)].each do |result|
      assert_equal [-0.0].pack("e"), result.to_binary
    end
  end

  def test_a_variable_never_writes_into_the_tensor_that_it_came_from
    source = Tf.ones([4, 16], dtype: :float)
    variable = Tf::Variable.new(source[0])
    before = variable.reshape(4, 4)
    variable.assign_add(source[1])

    assert_equal [64, 16, 32], [source, before, variable].map { _1.sum.to_i }
  end

  def test_a_tape_records_them_and_they_are_on_the_cpu
    x = Tf.constant([[1.0, 2.0], [3.0, 4.0]])

    assert_tensor [[0, 0], [6, 8]], :float, gradient_of(x) { (x[1] * x[1]).sum }
    assert_equal by_kernels { x + x }.device, (x + x).device
  end

  def test_threads_share_a_tensor_while_it_gets_its_handle
    results = Array.new(100) do |index|
      shared = Tf.fill([20], index)
      Array.new(4) { |turn| Thread.new { (turn.even? ? shared**1 : shared * 1).sum.to_i } }.map(&:value).uniq
    end

    assert_equal Array.new(100) { [_1 * 20] }, results
  end

  def test_a_forked_child_computes_with_both_kinds_of_inherited_tensor
    assert_equal [[5, 11], [4, 9]], in_child(<<~RUBY)
      on_host = Tf.constant([1, 2]) + [1, 1]
      from_kernel = on_host**2
      forked { [(from_kernel + on_host - 1).value, (on_host**2).value] }
    RUBY
  end
end
