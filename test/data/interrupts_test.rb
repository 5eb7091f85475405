# frozen_string_literal: true

require "test_helper"
require "timeout"

# Timeouts and `trap` handlers, where a pass spins or holds a lock.
class DataInterruptsTest < Minitest::Test
  Dataset = Tf::Data::Dataset

  def setup = @path = File.join(Dir.mktmpdir, "cache")
  def teardown = FileUtils.rm_rf(File.dirname(@path))

  def test_a_timeout_ends_a_search_for_an_element_that_never_comes
    assert_equal ["stopped"] * 5, in_child(<<~RUBY, deadline: 60)
      require "timeout"
      one = Tf::Data::Dataset.from_tensors(false)
      emptied = [one.shard(2, 1), one.batch(2, drop_remainder: true), one.take(0).filter { ~_1 }, one.filter { _1 }]
      [*emptied.map { _1.repeat(2**60) }, one.repeat.filter { _1 }].map do |rows|
        Timeout.timeout(0.1) { rows.first }
      rescue Timeout::Error
        "stopped"
      end
    RUBY
  end

  def test_a_timeout_ends_steps_that_pass_over_many_elements
    assert_equal ["stopped"] * 9, in_child(<<~RUBY, deadline: 60)
      require "timeout"
      dataset = Tf::Data::Dataset
      endless = dataset.range(3).repeat.tap(&:first)
      nothing = dataset.range(1).shard(2, 1)
      [
        endless.skip(2**30), dataset.range(2**61).skip(2**60).prefetch, endless.shard(2**60, 2**59),
        endless.shard(2**30, 2**29), endless.shard(60_000, 0).shard(60_000, 0).skip(60_000),
        nothing.repeat(60_000).repeat(60_000), 20.times.reduce(nothing) { |rows, _| rows.repeat(9) },
        dataset.range(60_000).skip(59_999).shard(2, 1).repeat(60_000),
        dataset.from_tensors(Tf.zeros([0])).repeat.unbatch
      ].map do |rows|
        Timeout.timeout(0.3) { rows.first }
      rescue Timeout::Error
        "stopped"
      end
    RUBY
  end

  def test_steps_that_watch_for_a_timeout_give_the_right_elements
    rows = Dataset.range(1000)

    assert_equal [999], rows.skip(998).shard(2**30, 1).each.map(&:value)
    assert_equal [5, 305, 605, 905] * 2, rows.shard(300, 5).filter { true }.repeat(2**30).first(8).map(&:value)
  end

  def test_a_distance_beyond_an_int_is_not_cut_short
    rows = Dataset.from_tensor_slices(word: %w[a b c], number: [1, 2, 3])
    [2**31, 2**32, (2**32) + 1, 2**60].each do |far|
      picks = [rows.skip(far), rows.shard(far, 1), rows.shard(far + 1, far)]

      assert_equal([[], ["b"], []], picks.map { |own| own.each.map { _1[:word].value } })
      assert_equal [0, 1, 0], picks.map(&:cardinality)
    end
  end

  def test_a_huge_repeat_goes_on_after_an_empty_round
    reads = Tf::Variable.new(0)
    rows = Dataset.from_tensor_slices(word: ["a"], pair: [[1, 2]]).filter { (reads.assign_add(1) % 3).eq(0) }

    assert_equal [["a", [1, 2]]] * 2, rows.repeat(2**60).first(2).map { _1.values_at(:word, :pair).map(&:value) }
  end

  # The first lock is taken as the pass starts, and the second as it ends.
  def test_a_trap_handler_reads_the_cache_while_a_pass_has_it_locked
    assert_equal [[[0, 1]] * 2] * 2, in_child(<<~RUBY, deadline: 60)
      File.prepend(Module.new do
        def flock(mode)
          super.tap { Process.kill(:USR1, $$) if mode == File::LOCK_EX && path.end_with?("lockfile") && ($left -= 1).zero? }
        end
      end)
      [1, 2].map do |lock|
        rows = Tf::Data::Dataset.range(2).cache("#{@path}\#{lock}")
        in_handler = nil
        trap(:USR1) { in_handler = rows.each.map(&:value) }
        $left = lock
        own = rows.each.map(&:value)
        Thread.pass until in_handler
        [own, in_handler]
      end
    RUBY
  end

  def test_a_timeout_ends_the_wait_for_another_process_that_has_the_lock
    File.open("#{@path}.lockfile", "a") do |lock|
      lock.flock(File::LOCK_EX)

      assert_raises(Timeout::Error) { Timeout.timeout(0.1) { Dataset.range(2).cache(@path).first } }
    end
    assert_equal [0, 1], Dataset.range(2).cache(@path).each.map(&:value)
  end
end
