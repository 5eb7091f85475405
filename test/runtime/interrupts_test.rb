# frozen_string_literal: true

require "test_helper"

class InterruptsTest < Minitest::Test
  parallelize_me!

  def test_a_trap_handler_joins_neither_the_trace_nor_the_tape_that_it_interrupts
    assert_equal [[1.0, 2.0], 2.0, nil], in_child(<<~RUBY)
      signals = Tf::Variable.new(0.0)
      seen = []
      trap("USR1") { seen << signals.assign_add(1).value }
      signal = -> { Process.kill(:USR1, Process.pid) }
      double = Tf.function { |x| signal.call && (x * 2) }
      3.times { double.call(Tf.constant(1)) }
      tape = Tf::GradientTape.new
      tape.record { signal.call }
      [seen, signals.value, tape.watched_variables.first]
    RUBY
  end

  def test_what_arrives_while_a_number_is_read_is_not_lost
    stop = Class.new(StandardError)
    number = Class.new(Numeric) { define_method(:to_f) { raise stop } }.new

    [[number], [1.0, number]].each { |values| assert_raises(stop) { Tf.constant(values) } }
    assert_raises(stop) { Tf::RawOps.leaky_relu(features: 1.0, alpha: number) }
  end

  def test_first_use_does_not_wait_for_another_threads_traced_call
    assert in_child(<<~RUBY)
      slow = Tf.function { |x| (1..40).reduce(x) { |product, _| product.matmul(x) } }
      running = Thread.new { slow.call(Tf.eye(3000)) }
      Thread.pass until slow.trace_count == 1 && running.stop? && !Tf.const_get(:Native).idle?
      print JSON.generate([Tf::Data && running.alive?])
      $stdout.flush
      exit!(0)
    RUBY
  end

  def test_killing_a_waiter_does_not_strand_the_next
    assert in_child(<<~RUBY)
      lock = Tf.const_get(:Lock).new
      first, second = lock.synchronize do
        Array.new(2) { Thread.new { lock.synchronize { true } }.tap { |waiter| Thread.pass until waiter.stop? } }
      end
      first.kill
      second.value
    RUBY
  end
end
