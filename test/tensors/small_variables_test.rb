# frozen_string_literal: true

require "test_helper"

# A small variable's value stays on the host until a kernel gets its handle.
class SmallVariablesTest < Minitest::Test
  FLOATS = [0.0, -0.0, 1.5, -1.5, 0.1, 3e38, -3e38, 1.2e-38, 1.3e-38, 1e-40, 2.3e-308, 2.4e-308,
            Float::INFINITY, -Float::INFINITY, Float::NAN].freeze
  DTYPES = %i[float double half int8 int16 int32 int64 uint8 uint32].freeze

  def in_tensorflow(variable) = variable.tap { Tf.var_is_initialized_op(_1) }

  def test_assignments_have_the_kernels_bits
    DTYPES.product([*1..20]).each do |dtype, seed|
      random = Random.new(seed)
      shape = [[], [1], [3], [2, 9]].sample(random:)
      first, *operands = Array.new(6) { random_tensor(random, dtype, shape) }
      pair = [Tf::Variable.new(first), in_tensorflow(Tf::Variable.new(first))]
      operands.each do |operand|
        change = %i[assign assign_add assign_sub].sample(random:)
        ours, theirs = pair.map { _1.public_send(change, operand).to_binary }

        assert_equal theirs, ours, "#{change} of #{dtype}, seed #{seed}"
      end
    end
  end

  def test_a_function_sees_earlier_assignments_and_its_own_are_seen
    count = Tf::Variable.new(1)
    double = Tf.function { count.assign_add(count) }
    count.assign_add(2)
    double.call
    count.assign_sub(1)

    assert_equal [10, 10], [double.call.value, count.value]
  end

  def test_a_dataset_that_captured_it_sees_later_assignments
    offset = Tf::Variable.new(0, dtype: :int64)
    shifted = Tf::Data::Dataset.range(2).map { _1 + offset }
    rounds = [10, 20].map { |value| offset.assign(value).then { shifted.to_a.map(&:value) } }

    assert_equal [[10, 11], [20, 21]], rounds
  end

  def test_a_copy_of_the_handle_is_the_same_variable
    variable = Tf::Variable.new([1.0])
    Tf.assign_add_variable_op(Tf.identity(variable.handle), Tf.constant([1.0]))

    assert_equal [3], variable.assign_add([1.0]).value
  end

  def test_handles_of_one_name_share_their_value
    first, second = Array.new(2) { Tf.var_handle_op(:float, [], shared_name: name) }
    Tf.assign_variable_op(first, 1.0)
    Tf.assign_add_variable_op(second, 2.0)

    assert_equal 3, Tf::RawOps.read_variable_op(first, dtype: :float).value
  end

  def test_an_earlier_read_and_a_refused_assignment_change_nothing
    variable = Tf::Variable.new([1.0, 2.0])
    before = variable.read_value
    variable.assign_sub([1.0, 1.0])

    assert_refused(/has shape \[2\], and the value \[\]/) { variable.assign_add(1.0) }
    assert_refused(/float/) { variable.assign(Tf.constant([1, 2])) }
    assert_equal [[1, 2], [0, 1]], [before.value, variable.value]
  end

  def test_no_update_is_lost_between_eager_threads_and_a_function
    count = Tf::Variable.new(0)
    add = Tf.function { count.assign_add(1) }
    steps = [-> { count.assign_add(1) }, -> { count.assign_add(1) }, -> { add.call }]
    steps.map { |step| Thread.new { 300.times { step.call.then { Thread.pass } } } }.each(&:join)

    assert_equal 900, count.value
  end

  def test_a_forked_child_has_its_own_value_on_the_host_and_in_a_function
    assert_equal [[3, 6], 2], in_child(<<~RUBY)
      count = Tf::Variable.new(1).assign_add(1)
      [forked { [count.assign_add(1).value, Tf.function { count.assign_add(3) }.call.value] }, count.value]
    RUBY
  end

  private

  def random_tensor(random, dtype, shape)
    count = shape.reduce(1, :*)
    edges = %i[float double].include?(dtype) && random.rand < 0.7
    return Tf.constant(Array.new(count) { FLOATS.sample(random:) }, dtype:).reshape(shape) if edges

    Tf::Tensor.from_binary(random.bytes(count * Tf.zeros([], dtype:).byte_size), dtype:, shape:)
  end
end
