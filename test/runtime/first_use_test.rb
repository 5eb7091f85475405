# frozen_string_literal: true

require "test_helper"

# Whatever meets the first use of a part, the part then works.
class FirstUseTest < Minitest::Test
  parallelize_me!

  # Runs `disturb` on the loading thread, halfway through the file that defines Keras's layers. Loading
  # goes on once `felt` is true and every other thread waits.
  SETUP = <<~RUBY
    def halfway(felt: -> { true }, &disturb)
      trace = TracePoint.new(:class) do |point|
        next unless point.self.name == "TensorFlow::Keras::Layers::Dense"

        trace.disable
        disturb.call
        Thread.pass until felt.call && (Thread.list - [Thread.current]).all?(&:stop?)
      end
      trace.enable
    end

    def use = Tf::Keras::Layers::LSTM.new(2).call([[[1.0]]]).shape
  RUBY

  def test_an_exception_from_another_thread
    assert_equal ["stop", [1, 2]], in_child(<<~RUBY, before: SETUP)
      halfway { Thread.main.raise("stop") }
      [(use rescue $!.message), use]
    RUBY
  end

  def test_a_kill
    assert_equal [nil, [1, 2]], in_child(<<~RUBY, before: SETUP)
      first = Thread.new { Thread.stop || use }
      halfway { first.kill }
      Thread.pass until first.stop?
      [first.run.value, use]
    RUBY
  end

  def test_a_second_thread
    assert_equal [[1, 2]] * 2, in_child(<<~RUBY, before: SETUP)
      second = nil
      halfway { second = Thread.new { use } }
      [use, second.value]
    RUBY
  end

  def test_a_trap_that_raises
    assert_equal ["stop", [1, 2]], in_child(<<~RUBY, before: SETUP)
      entered = false
      trap("USR1") { entered = true; raise "stop" }
      halfway(felt: -> { entered }) { Process.kill(:USR1, Process.pid) }
      [(use rescue $!.message), use]
    RUBY
  end

  def test_a_trap_that_uses_the_same_part
    assert_equal [[1, 2]] * 2, in_child(<<~RUBY, before: SETUP)
      entered = in_trap = nil
      trap("USR1") { entered = true; in_trap = use }
      halfway(felt: -> { entered }) { Process.kill(:USR1, Process.pid) }
      [use, in_trap]
    RUBY
  end

  def test_a_fork
    assert_equal [[1, 2]] * 2, in_child(<<~RUBY, before: SETUP)
      forking = nil
      halfway { forking = Thread.new { forked { use } } }
      [use, forking.value]
    RUBY
  end

  # A plain `require "digest"` leaves each kind to load at its first use, which a trap handler cannot do.
  def test_no_file_leaves_a_digest_to_load_itself
    assert_empty(Dir["#{ROOT}/lib/**/*.rb"].select { |path| File.binread(path).include?('require "digest"') })
  end

  def test_first_use_of_everything_in_a_trap
    assert_equal [[1, 2], 2, [0, 1], [[6.0]], "[1]"], in_child(<<~RUBY, before: SETUP)
      results = Queue.new
      trap("USR1") do
        Tf.models.folder = #{MODELS.inspect}
        sum = Tf.models[:pair].predict(z: [[1, 0, 0, 0]], a: [[5]])[:sum]
        results << [use, Tf.function { _1 * 2 }.call(Tf.constant(1)).value, Tf::Data::Dataset.range(2).each.map(&:value),
                    sum.value, Tf.constant([1]).to_json]
      end
      Process.kill(:USR1, Process.pid)
      results.pop
    RUBY
  end
end
