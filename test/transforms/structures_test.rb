# frozen_string_literal: true

require "test_helper"

# Arrays, Hashes and Structs of tensors go wherever a structure does.
class StructuresTest < Minitest::Test
  Point = Struct.new(:x, :y)
  Batch = Struct.new(:items) { def total = @total ||= items.sum }
  Options = Struct.new(:rounds, :label, :parent, keyword_init: true)

  def test_a_struct_passes_in_and_out_of_a_function_on_one_trace
    swap = Tf.function { |point| Point.new(point.y * 2, [point.x]) }
    results = [[1, 2], [3, 4], [5, 6]].map { |x, y| swap.call(point(x, y)) }

    assert_equal [Point] * 3, results.map(&:class)
    assert_equal([[4, 1], [8, 3], [12, 5]], results.map { [_1.x.value, _1.y.first.value] })
    assert_equal 1, swap.trace_count
  end

  def test_structs_of_two_classes_get_two_traces
    other = Struct.new(:y, :x)
    first = Tf.function(&:x)

    assert_equal 1, first.call(point(1, 2)).value
    assert_equal 2, first.call(other.new(Tf.constant(1), Tf.constant(2))).value
  end

  def test_a_struct_without_tensors_stays_a_plain_value
    options = Options.new(rounds: 3, label: +"a")
    options.parent = options
    seen = nil
    repeat = Tf.function { |x, given| [x * (seen = given).rounds, given] }
    product, returned = repeat.call(Tf.constant(2), options)

    assert_equal 6, product.value
    assert_same options, seen
    assert_same options, returned
  end

  def test_a_struct_of_variables_reaches_the_block_itself
    state = Point.new(Tf::Variable.new(2.0))
    scale = Tf.function { |x, given| x * given.x * (given.y ||= Tf::Variable.new(3.0)) }

    assert_in_delta 6.0, scale.call(Tf.constant(1.0), state).value
    assert_instance_of Tf::Variable, state.y
  end

  def test_members_may_have_any_name_and_the_struct_may_be_frozen
    odd = Struct.new(:to_h, :values, :class, :size) # rubocop:disable Lint/StructNewOverride
    given = odd.new(*Array.new(4) { Tf.constant(_1) }).freeze

    assert_equal [0, 1, 2, 3], Tf.function { |record| record }.call(given).to_a.map(&:value)
  end

  def test_an_input_signature_may_be_a_struct
    spec = Tf::TensorSpec.new([nil])
    sum = Tf.function(input_signature: [Point.new(spec, spec)]) { |point| point.x + point.y }

    assert_equal [4.0], sum.call(Point.new([1], [3])).value
    assert_refused(/input_signature/) { sum.call([[1], [3]]) }
    Dir.mktmpdir do |folder|
      assert_equal %w[x y], Tf.load_model(Tf::SavedModel.save(sum, "#{folder}/sum")).inputs.keys
    end
  end

  def test_gradients_come_in_the_struct_of_their_sources
    weights = Point.new(Tf::Variable.new(2.0), Tf::Variable.new(3.0))
    tape = Tf::GradientTape.new
    gradients = tape.gradient(tape.record { weights.x * weights.y }, weights)

    assert_equal [3.0, 2.0], [gradients.x.value, gradients.y.value]
  end

  def test_branches_and_loops_carry_structs
    fibonacci = lambda do |start|
      last, = Tf.while_loop(->(p) { p.y < 10 }, ->(p) { Point.new(p.y, p.x + p.y) }, [start])
      Tf.cond(last.x > 0, -> { last }, -> { start })
    end

    [fibonacci, Tf.function(&fibonacci)].each do |function|
      assert_equal [8, 13], function.call(point(1, 1)).to_a.map(&:value)
    end
  end

  def test_datasets_slice_map_and_batch_structs
    rows = Tf::Data::Dataset.from_tensor_slices(point([1, 2], [3, 4]))
    batch = rows.map { |row| Point.new(row.y, row.x) }.batch(2).first

    assert_equal [[3, 4], [1, 2]], [batch.x.value, batch.y.value]
  end

  def test_a_struct_that_contains_itself_reaches_the_block_itself
    root = Point.new(Tf::Variable.new(2.0), [])
    root.y << Point.new(Tf::Variable.new(3.0), root)

    assert_in_delta 6.0, Tf.function { |tree| tree.x * tree.y.first.x }.call(root).value
  end

  def test_instance_variables_of_a_struct_never_go_stale
    total = Tf.function { |batch| batch.total * 1 }
    batches = [[1, 2], [10, 20]].map { |values| Batch.new(Tf.constant(values)).tap(&:total) }

    assert_equal([3, 30], batches.map { total.call(_1).value })
    assert_refused(/Batch/) { Tf::Data::Dataset.from_tensor_slices(batches.first) }
    assert_refused(/Batch/) { Tf.while_loop(->(_) { false }, ->(batch) { batch }, [batches.first]) }
  end

  def test_a_struct_keeps_its_singleton_methods
    given = point(2, 0).extend(Module.new { def scale = 7 })

    assert_equal 14, Tf.function { |extended| extended.x * extended.scale }.call(given).value
  end

  def test_variables_and_numbers_in_a_returned_struct_stay_what_they_are
    count = Tf::Variable.new(0)
    step = Tf.function { |state| Point.new(state.x.assign_add(1) * 1, [state.x, state.y]) }
    result = step.call(Point.new(count, 10))

    assert_equal 1, result.x.value
    assert_same count, result.y.first
    assert_same 10, result.y.last
  end

  def test_branches_may_not_differ_in_a_structs_plain_members
    choose = Tf.function { |flag, x| Tf.cond(flag, -> { Point.new(x, 1) }, -> { Point.new(x, 2) }) }

    assert_raises(Tf::InvalidArgumentError) { choose.call(Tf.constant(false), Tf.constant(1)) }
  end

  def test_a_loop_leaves_the_callers_struct_alone
    start = point(0, 0)
    last, = Tf.while_loop(->(p) { p.x < 3 }, ->(p) { p.tap { p.x += 1 } }, [start])

    assert_equal [3, 0], [last.x.value, start.x.value]
  end

  def test_a_custom_gradient_may_give_or_leave_out_the_tensors_of_a_struct
    sources = [Tf.constant(2.0), Tf.constant(3.0)]
    gradients = [->(g) { g * 5 }, ->(g) { [g * 7, g * 5] }].map do |gradient|
      scale = Tf.custom_gradient { |settings, x| [x * settings.x, gradient] }
      tape = Tf::GradientTape.new
      tape.watch(sources)
      tape.gradient(tape.record { scale.call(Point.new(sources.first, 1), sources.last) }, sources)
    end

    assert_equal([[nil, 5.0], [7.0, 5.0]], gradients.map { |pair| pair.map { _1&.value } })
  end

  def test_an_export_names_its_outputs_after_a_structs_members
    split = Tf.function(input_signature: [Tf::TensorSpec.new([])]) { |x| Point.new(x * 2, x * 3) }
    outputs = Dir.mktmpdir { |folder| Tf.load_model(Tf::SavedModel.save(split, "#{folder}/split")).predict(1) }

    assert_equal({"x" => 2.0, "y" => 3.0}, outputs.to_h.transform_values(&:value))
  end

  def test_deeply_nested_structs_take_no_long_time
    nested = 60.times.reduce(Tf.constant(1)) { |inner, _| Point.new(inner) }
    result = Tf.function { |given| given }.call(nested)

    assert_equal 1, result.dig(*[:x] * 60).value
  end

  def test_data_instances_are_structs_too
    skip "Data came with Ruby 3.2" if RUBY_VERSION < "3.2"
    pair = ::Data.define(:left, :right)
    swap = Tf.function { |given| given.with(left: given.right, right: given.left) }
    results = [1, 3].map { |left| swap.call(pair.new(Tf.constant(left), Tf.constant(2))) }

    assert_equal([[2, 1], [2, 3]], results.map { [_1.left.value, _1.right.value] })
    assert_equal 1, swap.trace_count
  end

  private

  def point(x, y) = Point.new(Tf.constant(x), Tf.constant(y))
end
