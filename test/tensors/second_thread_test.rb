# frozen_string_literal: true

require "test_helper"

# In a loop, a second thread does half of each large op on the host.
class SecondThreadTest < Minitest::Test
  parallelize_me!

  PREPARE = <<~RUBY
    x = Tf.constant([*0...40_000], dtype: :float).reshape(100, 400) / 7
    work = -> { Tf.matmul(x * 3, x, transpose_b: true).to_binary }
  RUBY

  def test_it_comes_only_for_a_loop_and_only_if_the_setting_allows
    linux_only
    added, cores = in_child(<<~RUBY)
      #{PREPARE}
      added = [[2, 1], [1, 2000], [2, 2000], [1, 2000]].map do |setting, rounds|
        Tf.configure(threads: setting)
        before = Dir.children("/proc/self/task")
        rounds.times { x * x }
        (Dir.children("/proc/self/task") - before).size
      end
      [added, Tf.const_get(:Native).usable_cores]
    RUBY

    assert_equal [0, 0, cores > 1 ? 1 : 0, 0], added
  end

  def test_results_are_the_same_alone_in_loops_on_several_threads_and_after_a_fork
    assert_equal [true, true, true], in_child(<<~RUBY)
      #{PREPARE}
      alone = work.call
      same = -> { 200.times.all? { work.call == alone } }
      in_threads = Array.new(2) { Thread.new(&same) }.map(&:value)
      [*in_threads, Process.wait2(fork { exit!(same.call) }).last.success?]
    RUBY
  end
end
