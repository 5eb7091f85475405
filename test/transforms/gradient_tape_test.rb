# frozen_string_literal: true

require "test_helper"

class GradientTapeTest < Minitest::Test
  def scalar(value) = Tf.constant(value, dtype: :double)

  def test_trainable_variables_are_watched_and_structures_kept
    weight, frozen, unused = [true, false, true].map { |trainable| Tf::Variable.new(3.0, trainable:) }
    tape = Tf::GradientTape.new
    gradients = tape.gradient(tape.record { weight * weight * frozen }, {weight:, others: [frozen, unused]})

    assert_equal({weight: Tf.constant(18.0), others: [nil, nil]}, gradients)
  end

  def test_a_tape_is_spent_unless_persistent
    weight = Tf::Variable.new(3.0)
    once, often = [false, true].map { |persistent| Tf::GradientTape.new(persistent:) }
    loss = once.record { often.record { weight**2 } }

    assert_equal [6, 6, 6], [once, often, often].map { _1.gradient(loss, weight).to_i }
    assert_refused(/persistent: true/, Tf::FailedPreconditionError) { once.gradient(loss, weight) }
  end

  def test_an_integer_source_is_named_once
    counts = Tf::Variable.new(Tf.zeros([2]), name: "counts")
    tape = Tf::GradientTape.new(persistent: true)
    loss = tape.record { counts.cast(:float).sum }
    _, warnings = capture_io { 2.times { assert_equal [nil], tape.gradient(loss, [counts]) } }

    assert_match(/\A#{Regexp.escape(__FILE__)}:\d+: warning: .*"counts" gets no gradient.*int32.*\n\z/, warnings)
    assert_output("", /a tensor gets no gradient, since it is bool/) { tape.gradient(loss, Tf.constant(true)) }
    assert_silent { tape.gradient(loss, Tf::Variable.new(1.0)) }
  end

  def test_third_derivative
    assert_close 48, gradient_of(scalar(2)) { |x| gradient_of(x) { gradient_of(x) { x**4 } } }
  end

  def test_stop_gradient
    assert_close 3, gradient_of(scalar(3)) { |x| x * Tf.stop_gradient(x) }
  end

  def test_an_op_without_a_rule_raises_by_name
    assert_refused(/no gradient is defined for op AdjustHue/, Tf::UnimplementedError) do
      gradient_of(Tf.ones([1, 1, 3], dtype: :float)) { |x| Tf::RawOps.adjust_hue(images: x, delta: 0.1) }
    end
  end

  def test_custom_gradient_eagerly_and_traced
    clipped = Tf.custom_gradient { |x| [x * x, ->(upstream) { upstream * 7 }] }

    assert_close 14, gradient_of(scalar(3)) { |x| clipped.call(x) * 2 }
    assert_close 14, gradient_of(scalar(3)) { |x| Tf.function { clipped.call(_1) * 2 }.call(x) }
    assert_close 7, Tf.function { |x| gradient_of(x, &clipped) }.call(scalar(3))
  end

  def test_custom_gradient_of_a_variable
    weight = Tf::Variable.new(2.0)
    scaled = Tf.custom_gradient do |x|
      [x * weight, ->(upstream, variables:) { [upstream, [upstream * variables.size * 5]] }]
    end
    forgetful = Tf.custom_gradient { |x| [x * weight, ->(upstream) { upstream }] }

    assert_close 5, gradient_of(weight) { scaled.call(1.0) }
    assert_refused(/must take variables:/) { gradient_of(weight) { forgetful.call(1.0) } }
  end

  def test_an_exception_ends_the_recording
    tape = Tf::GradientTape.new
    weight = Tf::Variable.new(1.0)
    assert_raises(ZeroDivisionError) { tape.record { weight.to_i / 0 } }

    assert_nil tape.gradient(weight * 2, weight)
  end

  def test_a_reset_while_recording_forgets_only_what_came_before
    weight = Tf::Variable.new(3.0)
    tape = Tf::GradientTape.new
    loss = tape.record do
      before = weight * 100
      tape.reset
      before + (weight * weight)
    end

    assert_close 6, tape.gradient(loss, weight)
  end

  # Naming a device takes an op off the native dispatcher's own way to the tape.
  def test_ops_with_and_without_a_device_share_one_tape
    assert_close 12, gradient_of(scalar(2)) { |x| Tf.device("CPU:0") { x * x } * x }
  end

  def test_gradients_on_their_way_survive_collection_and_compaction
    assert_equal [[72] * 20, [4] * 20], in_child(<<~RUBY)
      x = Tf::Variable.new([2.0] * 20)
      collecting = Tf.custom_gradient do |input|
        [input * 1, ->(gradient) { (GC.respond_to?(:compact) ? GC.compact : GC.start) && gradient }]
      end
      tape = Tf::GradientTape.new
      square, loss = tape.record do
        square = x * x
        [square, Array.new(4) { collecting.call(square) + (x * 14) }.reduce(:+)]
      end
      tape.gradient(loss, [x, square]).map(&:value)
    RUBY
  end

  def test_a_tape_of_a_hundred_thousand_ops
    assert_close 1, Fiber.new { gradient_of(scalar(0)) { |x| 100_000.times.reduce(x) { |sum, _| -sum } } }.resume
  end
end
