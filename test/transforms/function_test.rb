# frozen_string_literal: true

require "test_helper"

class FunctionTest < Minitest::Test
  def floats(*values) = Tf.constant(values, dtype: :float)

  def test_one_trace_for_each_dtype_and_shape
    function = Tf.function { |x| x * x }
    results = [floats(2), floats(3), floats(1, 2), Tf.constant([2])].map { function.call(_1).value }

    assert_equal [[[4], [9], [1, 4], [4]], 3], [results, function.trace_count]
  end

  def test_retracing_warns_once_and_the_cache_is_bounded
    function = Tf.function { |count| Tf.range(count) }
    _, warnings = capture_io { 70.times { function.call(_1) } }
    [69, 0].each { function.call(_1) }

    assert_equal [1, 71], [warnings.scan("keeps retracing").size, function.trace_count]
  end

  def test_nested_arguments_keywords_and_results
    function = Tf.function { |(a, b), named, scale:| {sum: [(a + b + named[:c]) * scale], none: nil, kind: :done} }

    assert_equal({sum: [floats(12)], none: nil, kind: :done},
                 function.call([floats(1), floats(2)], {c: floats(3)}, scale: 2))
  end

  def test_the_order_of_hash_keys_never_swaps_values
    function = Tf.function { |pair, a:, b:| [pair[:x] - pair[:y], a - b] }
    x = floats(5)
    y = floats(2)
    function.concrete_function({x:, y:}, b: y, a: x)

    [{x:, y:}, {y:, x:}].each { |pair| assert_equal [floats(3)] * 2, function.call(pair, a: x, b: y) }
  end

  def test_named_results_keep_their_names
    assert_equal floats(2), Tf.function { Tf::Math.top_k(_1) }.call(floats(1, 2)).values
  end

  def test_side_effects_happen_in_program_order
    [false, true].each do |jit_compile|
      variable = Tf::Variable.new(1.0)
      function = Tf.function(jit_compile:) do
        [variable.read_value, variable.assign(variable * 10).read_value].tap { variable.assign_add(1) }
      end

      assert_equal [[1, 10], [11, 110], 111], [function.call.map(&:to_i), function.call.map(&:to_i), variable.to_i]
    end
  end

  def test_input_signature
    function = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 2], :float)]) { |x| x.sum(axis: 0) }

    assert_equal [[1, 2], [4, 6], 1],
                 [function.call([[1, 2]]).value, function.call([[1, 2], [3, 4]]).value, function.trace_count]
    assert_refused(/expected shape \[nil, 2\], got \[2\]/) { function.call([1, 2]) }
  end

  def test_jit_compile_goes_through_xla
    assert_equal [6], Tf.function(jit_compile: true) { |x| (x * x) + x }.call(floats(2)).value
    assert_refused(/XLA/, Tf::Error) { Tf.function(jit_compile: true) { Tf.as_string(_1) }.call(floats(2)) }
  end

  def test_a_tape_around_a_function_reaches_arguments_captures_and_variables
    [false, true].each do |jit_compile|
      x = floats(2)
      captured = floats(3)
      weight = Tf::Variable.new([5.0])
      inner = Tf.function { |value| value * weight }
      function = Tf.function(jit_compile:) { |value| inner.call(value * value) * captured }

      assert_equal [[60], [20], [12]], gradient_of(x, captured, weight) { function.call(x) }.map(&:value)
      assert_equal [30], gradient_of(x) { gradient_of(x) { function.call(x) } }.value
    end
  end

  def test_the_gradient_sees_the_draws_and_values_of_its_own_call
    weight = Tf::Variable.new(2.0)
    function = Tf.function { |x| Tf::NN.dropout(x * weight, 0.5).tap { weight.assign_add(1) } }
    result = nil
    gradient = gradient_of(floats(*[1] * 30)) { |x| result = function.call(x) }

    assert_equal result, gradient
  end

  def test_variables_are_made_once
    total = nil
    function = Tf.function { (total ||= Tf::Variable.new(0)).assign_add(1) }

    assert_equal [1, 2], Array.new(2) { function.call.value }
    assert_refused(/new Variable on each call/, Tf::FailedPreconditionError) do
      Tf.function { Tf::Variable.new(0) }.call
    end
  end

  def test_a_symbolic_tensor_explains_itself
    escaped = nil
    Tf.function { |x| escaped = x * 2 }.call(floats(1))

    assert_refused(/no value until/, Tf::FailedPreconditionError) { Tf.function { |x| x.to_f * 2 }.call(floats(1)) }
    assert_refused(/escaped/, Tf::FailedPreconditionError) { escaped + 1 }
    assert_refused(/escaped/, Tf::FailedPreconditionError) { Tf.function { escaped + 1 }.call }
  end

  def test_recursion_is_refused
    function = Tf.function { |x| function.call(x) }

    assert_refused(/cannot call itself/, Tf::FailedPreconditionError) { function.call(floats(1)) }
  end

  def test_cond_runs_one_branch_and_is_differentiable
    count = Tf::Variable.new(0)
    weight = Tf::Variable.new(5.0)
    choose = ->(x) { Tf.cond(x > 0, -> { count.assign_add(1).then { x * x * weight } }, -> { -x }) }
    around = ->(x) { gradient_of(x, weight) { Tf.function(&choose).call(x) } }
    inside = Tf.function { |x| gradient_of(x, weight) { choose.call(x) } }

    [around, inside].each do |slopes|
      assert_equal [[30, 9], [-1, 0]], [3.0, -3.0].map { slopes.call(Tf.constant(_1)).map(&:to_i) }
    end
    assert_equal 2, count.value
    assert_refused(/same structure and dtypes/) do
      Tf.function { |x| Tf.cond(x, -> { 1 }, -> { 1.0 }) }.call(Tf.constant(true))
    end
  end

  def test_while_loop
    factor = Tf::Variable.new(2.0)
    power = ->(count) { Tf.while_loop(->(i, _) { i < count }, ->(i, x) { [i + 1, x * factor] }, [0, 1.0]).last }
    three = Tf.constant(3)

    assert_equal [8, 8], [power, Tf.function(&power)].map { _1.call(three).to_i }
    assert_close 12, gradient_of(factor) { power.call(three) }
    assert_close 12, gradient_of(factor) { Tf.function(&power).call(three) }
  end

  def test_a_loop_variable_that_grows
    grow = lambda do |**options|
      double = ->(x) { Tf.concat([x, x], 0) }
      Tf.function { Tf.while_loop(->(_) { true }, double, [Tf.constant([1])], **options) }.call
    end

    assert_equal [4], grow.call(maximum_iterations: 2, shape_invariants: [[nil]]).first.shape
    assert_refused(/shape_invariants/) { grow.call(maximum_iterations: 2) }
  end
end
