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

  def test_what_a_trap_handler_computes_from_a_watched_tensor_is_not_on_the_tape
    assert_equal 2, in_child(<<~RUBY)
      x = Tf.constant(1.0)
      in_trap = nil
      trap("USR1") { in_trap = x * 100 }
      tape = Tf::GradientTape.new.tap { _1.watch(x) }
      tape.gradient(tape.record { Process.kill(:USR1, Process.pid) && ((x * 2) + in_trap) }, x).value
    RUBY
  end

  def test_a_trap_handler_may_call_the_function_whose_trace_it_interrupts
    assert_equal [2, 6], in_child(<<~RUBY)
      signals = [:USR1]
      double = Tf.function { |x| (Process.kill(signals.pop, Process.pid) if signals.any?).then { x * 2 } }
      in_trap = nil
      trap("USR1") { in_trap = double.call(Tf.constant(3)).value }
      [double.call(Tf.constant(1)).value, in_trap]
    RUBY
  end

  def test_a_trap_handler_does_not_take_the_training_mode_of_the_layer_that_it_interrupts
    assert_equal [1.0] * 20, in_child(<<~RUBY)
      dropout = Tf::Keras::Layers::Dropout.new(0.9)
      in_trap = nil
      trap("USR1") { in_trap = dropout.call([[1.0] * 20]).value }
      signalling = Class.new(Tf::Keras::Layer) { def call(x) = Process.kill(:USR1, Process.pid) && x }
      signalling.new.call([[1.0]], training: true)
      in_trap.first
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

  def test_a_trap_that_raises_during_a_deferred_restore_loses_no_weights
    wanted, got = in_child(<<~RUBY)
      require "tmpdir"
      saved, layer = Array.new(2) { Tf::Keras::Layers::Dense.new(2) }
      wanted = saved.call([[1.0]]).value
      Dir.mktmpdir do |folder|
        Tf::Train::Checkpoint.new(layer:).restore(Tf::Train::Checkpoint.new(layer: saved).write("\#{folder}/c"))
      end

      trapped = false
      trap("USR1") { (trapped = true) && raise("stop") }
      Tf::Variable.prepend(Module.new do
        define_method(:assign) do |value|
          next super(value) if trapped || Thread.current == Thread.main

          Process.kill(:USR1, Process.pid)
          Thread.pass until trapped && Thread.main.stop?
          super(value)
        end
      end)
      layer.call([[1.0]]) rescue nil
      (Thread.list - [Thread.main]).each(&:join)
      [wanted, layer.call([[1.0]]).value]
    RUBY

    assert_equal wanted, got
  end

  def test_a_layer_may_call_itself_from_a_fiber_during_its_first_call
    assert_equal [[3.0]], in_child(<<~RUBY)
      recursive = Class.new(Tf::Keras::Layer) do
        def call(x, depth: 2) = depth.zero? ? x : Fiber.new { call(x, depth: depth - 1) }.resume + 1
      end
      recursive.new.call([[1.0]]).value
    RUBY
  end

  def test_waiting_for_a_paused_fiber_raises
    assert_match(/paused Fiber/, in_child(<<~RUBY))
      function = Tf.function { |x| x.shape.empty? ? Fiber.new { function.call(Tf.constant([1])) }.resume : x }
      begin
        function.call(Tf.constant(1))
      rescue Tf::FailedPreconditionError => e
        e.message
      end
    RUBY
  end

  def test_killing_a_waiter_does_not_strand_the_next
    assert in_child(<<~RUBY)
      lock = Tf.const_get(:Concurrency)::Lock.new
      first, second = lock.synchronize do
        Array.new(2) { Thread.new { lock.synchronize { true } }.tap { |waiter| Thread.pass until waiter.stop? } }
      end
      first.kill
      second.value
    RUBY
  end
end
