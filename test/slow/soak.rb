# frozen_string_literal: true

require "test_helper"

class SoakTest < Minitest::Test
  def test_tape_steps_leave_memory_flat
    assert_flat_memory <<~STEP, 100_000, setup: <<~SETUP
      tape = Tf::GradientTape.new
      loss = tape.record { (Tf.tanh(x.matmul(w)) - 0.5).then { |error| error * error }.mean }
      w.assign_sub(tape.gradient(loss, w) * 0.1)
    STEP
      x = Tf::Random.normal([8, 4])
      w = Tf::Variable.new(Tf::Random.normal([4, 2]))
    SETUP
  end

  def test_dropped_functions_leave_memory_flat
    assert_flat_memory "Tf.function { |y| (y * y) + index }.call(x)", 10_000, setup: "x = Tf.constant([1.0, 2.0])"
  end
end
