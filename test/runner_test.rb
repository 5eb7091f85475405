# frozen_string_literal: true

require "test_helper"

# test/run.rb, on small suites of its own.
class RunnerTest < Minitest::Test
  COMMAND = [RbConfig.ruby, "#{ROOT}/test/run.rb", "sample_test.rb"].freeze
  ENVIRONMENT = {"WORKERS" => "2", "PART" => nil, "TIMES" => nil, "MT_NO_PLUGINS" => "1"}.freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_every_outcome_reaches_one_summary_and_a_crash_spares_the_other_tests
    output, status = run_sample(<<~RUBY)
      def test_passes = assert(Process.wait2(fork {}).last.success?)
      def test_fails = assert_equal(1, 2)
      def test_raises = raise(KeyError, "no such key")
      def test_skips = skip
      def test_dies = Process.kill(:KILL, Process.pid)
      def test_exits = exit
    RUBY

    refute_predicate status, :success?
    assert_includes output, "6 runs, 2 assertions, 1 failures, 3 errors, 1 skips"
    assert_match(/test_fails \[.*sample_test.rb:4\]:\nExpected: 1\n/, output)
    assert_match(/test_raises:\nKeyError: no such key\n.*sample_test.rb:5/, output)
    assert_match(/test_dies:\nThe worker died in this test: .*SIGKILL/, output)
  end

  def test_a_crash_at_exit_fails_the_run
    output, status = run_sample("def test_passes = Minitest.after_run { exit!(3) }")

    refute_predicate status, :success?
    assert_match(/The worker failed at exit.*exit 3/, output)
  end

  def test_a_filter_and_a_seed_reach_the_workers
    output, status = run_sample(<<~RUBY, "-n", "/picked/", "--seed", "7")
      def test_picked = assert_equal(Random.new(7).rand, rand)
      def test_other = flunk
    RUBY

    assert_predicate status, :success?, output
    assert_includes output, "1 runs, 1 assertions"
  end

  def test_each_test_is_in_one_part
    tests = <<~RUBY
      extend TestRunner::Slow
      slow def test_long = pass
      def test_short = pass
    RUBY
    ran = ["fast", "slow", nil].map { run_sample(tests, "-v", env: {"PART" => _1}).first.scan(/#test_(\w+) =/).sort }

    assert_equal [%w[short], %w[long], %w[long short]], ran.map(&:flatten)
  end

  # Each test waits for the other, so this also shows that two run at once.
  def test_an_interrupt_ends_every_worker
    output, status = run_sample(<<~RUBY)
      parallelize_me!
      def test_waits = File.write("\#{Process.pid}.pid", "") && sleep

      def test_interrupts
        File.write("\#{Process.pid}.pid", "")
        sleep 0.01 until Dir["*.pid"].size == 2
        Process.kill(:INT, Process.ppid) && sleep
      end
    RUBY
    workers = Dir.glob("*.pid", base: @folder).map(&:to_i)

    refute_predicate status, :success?, output
    assert_equal 2, workers.size
    workers.each { |pid| assert_raises(Errno::ESRCH) { Process.kill(0, pid) } }
  end

  private

  def run_sample(tests, *options, env: {})
    File.write("#{@folder}/sample_test.rb", <<~RUBY)
      trap(:INT, "DEFAULT") # A shell's background jobs ignore it.
      class SampleTest < Minitest::Test
      #{tests}
      end
    RUBY
    output, errors, status = run_command(*COMMAND, *options, env: ENVIRONMENT.merge(env), chdir: @folder)
    [output + errors, status]
  end
end
