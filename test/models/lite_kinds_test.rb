# frozen_string_literal: true

require "test_helper"
require_relative "../support/lite_recording"

# Lite models of many kinds, against what Python's interpreter gave. `rake test:lite` runs many more.
class LiteKindsTest < Minitest::Test
  FOLDER = "#{ROOT}/test/fixtures/lite".freeze
  ONES = [[[1.0] * 4] * 2].freeze

  LiteRecording.in(FOLDER).each do |recording|
    define_method(:"test_#{recording.name}_matches_python") do
      recording.each_result do |label, want, got|
        assert_equal want.map(&:dtype), got&.map(&:dtype), label
        want.zip(got) { |wanted, output| assert_close wanted, output, 1e-4, label }
      end
    end
  end

  def model(name) = Tf.load_model("#{FOLDER}/#{name}.tflite")
  def interpreter(name) = Tf::Lite::Interpreter.new("#{FOLDER}/#{name}.tflite")

  # The counter's total, after it has added the largest of these values.
  def count(lite, values = ONES)
    lite.resize_input(0, Tf.constant(values).shape).input_tensors[0].write(values)
    lite.invoke.output_tensors.map(&:read).find { _1.shape.empty? }.value
  end

  def test_state_leaks_neither_between_calls_nor_between_rows
    lstm = model("fused_lstm")
    first = lstm.predict(ONES)[:y].value

    assert_equal first * 3, lstm.predict(ONES * 3)[:y].value
    assert_equal first, lstm.predict(ONES)[:y].value
  end

  def test_each_invoke_runs_once_and_a_reset_starts_again
    lite = interpreter("counter")
    first = count(lite)

    assert_close [1.0, 2.0], [count(lite, ONES * 9), count(lite)].map { _1 - first }
    assert_equal first, count(lite.reset_all_variables)
  end

  def test_a_refused_shape_costs_no_state
    lite = Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite")

    assert_refused(/shape|broadcast/i) { lite.resize_input(0, [3, 1]).resize_input(1, [2, 4]).invoke }
    assert_equal [2, 1], lite.resize_input(0, [2, 1]).invoke.output_tensors.first.shape
  end

  def test_state_is_never_lost_silently_in_a_fork
    assert_equal [true, true], in_child(<<~RUBY)
      lite = Tf::Lite::Interpreter.new("#{FOLDER}/counter.tflite").invoke
      forked { [(lite.invoke rescue $!.message.include?("reset_all_variables")), lite.reset_all_variables.invoke == lite] }
    RUBY
  end

  def test_a_detector_declares_its_outputs
    shapes = model("detector").outputs.transform_values(&:shape)

    assert_equal [[1, shapes["classes"].last, 4], [1]], shapes.values_at("boxes", "count")
    assert_equal shapes.values, interpreter("detector").output_tensors.map(&:shape)
  end

  def test_one_tensor_under_two_names
    outputs = model("twice").predict(ONES)

    assert_equal [%w[out0 out1], outputs[:out0]], [outputs.keys.sort, outputs[:out1]]
  end

  def test_bad_values_leave_nothing_behind
    pair = load_fixture("pair.tflite")
    sum = ->(row, offset) { pair.predict(z: [row], a: [[offset]])[:sum].to_f }

    assert_refused(/z: expected shape \[nil, 4\], got \[1, 5\]/) { sum.call([1] * 5, 0) }
    assert_refused(/a: .*nil/) { sum.call([9] * 4, nil) }
    assert_equal([11, 21, 6, 31], [1, 2.0, Rational(1, 2), Tf.constant(3.0)].map { |one| sum.call([one] * 4, 1) })
    assert_refused(/300.*does not fit int8/) { load_fixture("int8.tflite").predict([[300] * 4]) }
  end
end
