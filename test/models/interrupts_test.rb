# frozen_string_literal: true

require "test_helper"

# An interrupt that raises or kills stops a prediction. Any other only holds it up.
class ModelInterruptsTest < Minitest::Test
  parallelize_me!

  # Each counts up to its input, which a float never does for 1e30.
  SPINNERS = <<~RUBY.freeze
    require "timeout"
    model = Tf.load_model("#{MODELS}/spin.tflite")
    graph = Tf.load_model("#{ROOT}/test/fixtures/flat/loop.pb", outputs: "y")
    lite = Tf::Lite::Interpreter.new(model.path)
    invoke = ->(count) { lite.input_tensors[0].write([count]) && lite.invoke.output_tensors[0].read.value }
    spinners = [->(count) { model.predict([count])[:count].value }, invoke, ->(count) { graph.predict([count])[:y].value }]
    spinners.each { _1.(1) }
  RUBY

  def test_a_timeout_a_kill_and_ctrl_c_end_a_loop
    results = in_child(<<~RUBY)
      #{SPINNERS}
      trap("INT", "DEFAULT")
      spinners.map do |spin|
        delays = Array.new(3) do
          started = now
          Timeout.timeout(0.02) { spin.(1e30) }
        rescue Timeout::Error
          now - started - 0.02
        end
        Thread.new { spin.(1e30) }.tap { sleep 0.02 }.kill.join
        begin
          Process.detach(spawn("sleep 0.1; kill -INT \#{$$}"))
          spin.(1e30)
        rescue Interrupt
          [delays.min, spin.(3)]
        end
      end
    RUBY

    assert_operator results.map(&:first).max, :<, 0.1
    assert_equal [3, 3, 3], results.map(&:last)
  end

  def test_a_signal_from_a_thread_that_then_ends_is_not_lost
    assert_equal "stopped", in_child(<<~RUBY, deadline: 30)
      #{SPINNERS}
      trap("USR1") { raise "stopped" }
      Thread.new { sleep(0.2) && Process.kill("USR1", Process.pid) }
      spinners.first.(1e30) rescue $!.message
    RUBY
  end

  def test_a_trap_that_returns_and_a_wakeup_lose_nothing
    assert_equal [[[200_000, true]] * 2, [[2, true]]], in_child(<<~RUBY)
      #{SPINNERS}
      seen = []
      # The paused run must leave the thread's way of rounding as it was.
      trap("USR1") { seen << [spinners.first.(2), (Float::MIN / 2).positive?] }
      Thread.new { loop { Process.kill(:USR1, $$) && Thread.main.wakeup && sleep(0.002) } }
      [spinners.first(2).map { |spin| seen.size.then { [spin.(200_000), seen.size > _1 + 1] } }, seen.uniq]
    RUBY
  end

  def test_a_trap_cannot_use_the_paused_interpreter_and_nor_can_its_child
    in_trap, in_the_child, count = in_child(<<~RUBY)
      #{SPINNERS}
      in_trap = child = nil
      reader, writer = IO.pipe
      trap("USR1") { in_trap = (lite.invoke rescue $!.message) and child = fork }
      Thread.new { sleep 0.001 while Tf.const_get(:Native).idle?; Process.kill(:USR1, $$) && sleep }
      count = (invoke.(1_000_000) rescue [$!.message, invoke.(2)])
      writer.puts(count.to_json) || exit!(0) unless child
      Process.wait(child)
      [in_trap, JSON.parse(reader.gets), count]
    RUBY

    assert_match(/in the middle of a run/, in_trap)
    assert_equal [["a run cannot go on in a forked child", 2], 1_000_000], [in_the_child, count]
  end

  def test_a_stopped_run_loses_an_interpreters_state
    message, total = in_child(<<~RUBY)
      lite = Tf::Lite::Interpreter.new("#{ROOT}/test/fixtures/lite/counter.tflite")
      first = lite.invoke.output_tensors.map { _1.read.value }
      shape = lite.input_tensors[0].shape
      lite.resize_input(0, [1000, 1000, 4]).invoke
      # A kill may also fall between two runs, which costs nothing.
      message = 50.times.find do
        Thread.new { loop { lite.invoke } }.tap { sleep 0.005 }.kill.join
        lite.invoke && false
      rescue Tf::FailedPreconditionError
        break $!.message
      end
      [message, lite.reset_all_variables.resize_input(0, shape).invoke.output_tensors.map { _1.read.value } == first]
    RUBY

    assert_match(/state was lost.*reset_all_variables/, message)
    assert total
  end
end
