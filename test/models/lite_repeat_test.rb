# frozen_string_literal: true

require "test_helper"

# A quick Lite model takes a short cut when plain values repeat the shapes of its last run.
class LiteRepeatTest < Minitest::Test
  def warm(name, inputs) = load_fixture(name).tap { |model| 20.times { model.predict(inputs) } }
  def pair = @pair ||= warm("pair.tflite", {z: [[0] * 4], a: [[0]]})
  def sum(row, offset = 0) = pair.predict(z: [row], a: [[offset]])[:sum]

  def test_each_kind_of_number_is_read
    results = [1, 2.0, Rational(1, 2), Tf.constant(3.0), 1].map { |number| sum([number] * 4) }

    assert_equal [10, 20, 5, 30, 10], results.map(&:to_f)
  end

  def test_bad_values_are_refused_and_leave_nothing_behind
    assert_refused(/z: expected shape \[nil, 4\], got \[1, 5\]/) { sum([1] * 5) }
    assert_refused(/a: .*nil/) { sum([9] * 4, nil) }
    assert_equal 11, sum([1] * 4, 1).to_f
    assert_refused(/300.*does not fit int8/) { warm("int8.tflite", [[1] * 4]).predict([[300] * 4]) }
  end

  def test_any_sequence_of_shapes_and_values
    random = Random.new(9)
    positives = load_fixture("positives.tflite")
    Array.new(30) { random.rand(1..14) }.product([*1..10]).each do |size, _|
      values = Array.new(size) { random.rand(-9..9) }

      assert_equal values.select(&:positive?), positives.predict(values)[:found].value
      assert_equal values.map { [2 * _1] * 4 }, pair.predict(z: values.map { [_1] * 4 }, a: [[0]] * size)[:double].value
    end
  end

  def test_an_output_is_a_tensor_like_any_other
    expected = Tf.constant([[10.0]])
    uses = [:itself, :dtype, :shape, :value, :inspect, :to_binary, :byte_size, :-@, :to_json, Marshal.method(:dump)]

    assert_equal(uses.map { _1.to_proc.call(expected) }, uses.map { _1.to_proc.call(sum([1] * 4)) })
  end

  def test_an_output_crosses_a_fork
    assert_equal [[[11]], [[20]]], in_child(<<~RUBY)
      model = Tf.load_model("#{MODELS}/pair.tflite")
      kept = Array.new(20) { model.predict(z: [[1] * 4], a: [[0]])[:sum] }.last
      forked { [(kept + 1).value, model.predict(z: [[2] * 4], a: [[0]])[:sum].value] }
    RUBY
  end
end
