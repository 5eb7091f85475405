# frozen_string_literal: true

require "test_helper"

# An eager loop is plain ops on a tape, so it is the measure for every traced one.
class LoopGradientTest < Minitest::Test
  def self.repeat(count, *state, **options, &body)
    step = ->(index, *values) { [index + 1, *body.call(*values)] }
    Tf.while_loop(->(index, *) { index < count }, step, [0, *state], **options).drop(1)
  end

  # Each gets a matrix, a variable and a number of rounds.
  LOOPS = {
    state_and_variable: ->(x, w, n) { repeat(n, x) { |h| [Tf.tanh(h * w)] }.first },
    captured_tensor: ->(x, w, n) { repeat(n, x * 0) { |h| [Tf.sin(h + x) * w] }.first },
    swapped_state: ->(x, w, n) { repeat(n, x, x * w) { |a, b| [b, Tf.sin(a * b)] }.first },
    overwritten_state: ->(x, w, n) { repeat(n, x * 2) { |_| [x * x * w] }.first },
    stopped: ->(x, w, n) { repeat(n, x * w, x * 0) { |a, b| [a + Tf.stop_gradient(b), b**0.5] }.first },
    bounded: ->(x, w, n) { repeat(9, x, maximum_iterations: n) { |h| [Tf.sin(h * w)] }.first },
    growing: lambda do |x, w, n|
      repeat(n, x, shape_invariants: [[], [nil, 2]]) { |h| [Tf.concat([h * w, Tf.sin(h[..0])], 0)] }.first
    end,
    nested: ->(x, w, n) { repeat(n, x) { |h| repeat(2, h + x) { |inner| [Tf.sin(inner * w)] } }.first },
    branching: ->(x, w, n) { repeat(n, x) { |h| [Tf.cond(h.sum > 1, -> { h * w * 0.3 }, -> { h + x })] }.first },
    in_a_branch: ->(x, w, n) { Tf.cond(n > 0, -> { Tf.map_fn(->(row) { Tf.sin(row * w) }, x) }, -> { x * w }) },
    calling: lambda do |x, w, n|
      inner = Tf.function { |h| Tf.map_fn(->(row) { Tf.sin(row * w) }, h) }
      repeat(n, x) { |h| [inner.call(h)] }.first
    end,
    mapped_twice: ->(x, w, _) { Tf.map_fn(->(row) { Tf.map_fn(->(cell) { cell * w.sum }, row) * row }, x) },
    scanned: ->(x, w, _) { Tf.scan(->(h, row) { Tf.tanh((h * w) + row) }, x, reverse: true) }
  }.freeze

  SPECS = [Tf::TensorSpec.new([nil, 2], :double), Tf::TensorSpec.new([], :int32)].freeze

  def setup
    @x = Tf.constant([[0.5, -1.0], [0.25, 2.0], [1.5, 0.1]], dtype: :double)
    @w = Tf::Variable.new([0.9, -1.3], dtype: :double)
  end

  LOOPS.each do |name, body|
    define_method(:"test_#{name}") do
      loss = ->(x, n) { Tf.square(body.call(x, @w, n)).sum }
      traced = Tf.function(input_signature: SPECS, &loss)
      with_tape = Tf.function(input_signature: SPECS) { |x, n| slopes(x) { loss.call(x, n) } }
      [[@x, 3], [@x[..0], 1], [@x, 0]].each do |x, count|
        n = Tf.constant(count)
        expected = slopes(x) { loss.call(x, n) }

        assert_slopes expected, with_tape.call(x, n), "tape inside"
        assert_slopes expected, slopes(x) { traced.call(x, n) }, "tape outside"
      end
    end
  end

  def test_in_a_graph
    loss = ->(x) { LOOPS[:nested].call(x, @w, 3).sum }
    graph = Tf::Graph.new
    found = graph.as_default do
      x = Tf.identity(@x)
      Tf.gradients([loss.call(x)], [x, @w])
    end

    assert_slopes slopes(@x) { loss.call(@x) }, Tf::Session.new(graph).run(found)
  end

  def test_second_derivatives
    %i[state_and_variable scanned].each do |name|
      loss = ->(x) { Tf.square(LOOPS[name].call(x, @w, 3)).sum }
      second = ->(x, inner) { slopes(x) { slopes(x) { inner.call(x) }.sum { Tf.square(_1).sum } } }
      expected = second.call(@x, loss)

      assert_slopes expected, Tf.function { |x| second.call(x, loss) }.call(@x), "tapes inside"
      assert_slopes expected, second.call(@x, Tf.function(&loss)), "tapes outside"
    end
  end

  def test_a_later_assignment_does_not_change_the_gradient
    loss = ->(x) { LOOPS[:nested].call(x, @w, 2).sum }
    expected = slopes(@x) { loss.call(@x) }
    traced = Tf.function(&loss)

    assert_slopes expected, slopes(@x) { traced.call(@x).tap { @w.assign([7, 7]) } }
  end

  def test_the_gradient_does_not_repeat_an_assignment
    factor = Tf::Variable.new(1.0)
    product = Tf.function { |x| self.class.repeat(3, x) { |h| [h * factor.assign_add(1)] }.first }

    assert_close 24, gradient_of(Tf.constant(1.0)) { product.call(_1) }
    assert_close 4, factor
  end

  def test_random_draws_are_those_of_the_forward_pass
    noisy = ->(x) { self.class.repeat(4, x) { |h| [h * Tf::Random.uniform([3])] }.first }
    with_tape = Tf.function do |x|
      result = nil
      [gradient_of(x) { result = noisy.call(x) }, result]
    end
    ones = Tf.constant([1.0, 1, 1])

    assert_close(*with_tape.call(ones))
    assert_refused(/tape right around it/, Tf::UnimplementedError) do
      gradient_of(ones) { Tf.function(&noisy).call(_1) }
    end
  end

  def test_what_does_not_reach_the_target_takes_no_part
    unused = Tf::Variable.new(2.0)
    slopes = Tf.function do |x|
      gradient_of(x, unused) { self.class.repeat(2, x, x) { |a, b| [a * 3, Tf::Math.betainc(b, unused, 0.5)] }.first }
    end

    assert_equal [9, nil], slopes.call(Tf.constant(1.0)).map { _1&.value }
  end

  def test_a_recurrent_layer_over_an_open_length
    layer = Tf::Keras::Layers::LSTM.new(3, return_sequences: true)
    loss = ->(x) { Tf.square(layer.call(x)).sum }
    traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, 2], :float)], &loss)
    x = Tf.cast(@x[nil], :float)

    assert_close(gradient_of(x, &loss), gradient_of(x) { traced.call(_1) })
  end

  def test_under_xla
    loss = ->(x) { LOOPS[:scanned].call(x, @w, nil).sum }
    compiled = Tf.function(jit_compile: true) { |x| slopes(x) { loss.call(x) } }

    assert_slopes slopes(@x) { loss.call(@x) }, compiled.call(@x)
  end

  def test_around_a_compiled_function
    loss = ->(x) { LOOPS[:state_and_variable].call(x, @w, 3).sum }
    compiled = Tf.function(jit_compile: true, &loss)

    assert_slopes(slopes(@x) { loss.call(@x) }, slopes(@x) { compiled.call(@x) })
  end

  def test_xla_takes_a_watched_loop_that_is_not_differentiated
    [-> { 0.5 }, -> { (Tf::Random.uniform([]) * 0) + 0.5 }].each do |half|
      compiled = Tf.function(jit_compile: true) do |x|
        gradient_of(x) { x * Tf.stop_gradient(self.class.repeat(3, x) { |h| [h * half.call] }.first) }
      end

      assert_close 1, compiled.call(Tf.constant(8.0))
    end
  end

  def test_a_loop_that_carries_a_handle_is_not_run_again
    count = Tf::Variable.new(1.0, trainable: false)
    product = Tf.function do |x|
      self.class.repeat(3, x, count.handle) do |h, handle|
        Tf.assign_add_variable_op(handle, Tf.constant(1.0))
        [h * 2, handle]
      end.first
    end

    assert_raises(Tf::UnimplementedError) { gradient_of(Tf.constant(1.0)) { product.call(_1) } }
    assert_close 4, count
  end

  private

  def slopes(x, &)
    tape = Tf::GradientTape.new
    tape.watch(x)
    tape.gradient(tape.record(&), [x, @w], unconnected_gradients: :zero)
  end

  def assert_slopes(expected, actual, message = nil)
    expected.zip(actual) { |wanted, got| assert_close wanted, got, 1e-9, message }
  end
end
