# frozen_string_literal: true

require "etc"

# Runs test/chaos/round.rb for each seed, in fresh processes side by side.
module ChaosRounds
  # Returns how many jobs were cut short.
  def assert_chaos_leaves_right_results(seeds, workload: "Workload")
    @workload = workload
    Dir.mktmpdir do |folder|
      assert_equal ["", ""], chaos_round(folder, "prepare").first(2)
      waiting = Queue.new(seeds).close
      workers = Array.new(Integer(ENV.fetch("WORKERS", Etc.nprocessors))) do
        Thread.new { Enumerator.produce { waiting.pop }.lazy.take_while(&:itself).map { outcome(folder, _1) }.to_a }
      end
      problems, interruptions = workers.flat_map(&:value).transpose

      assert_empty problems.compact
      interruptions.sum
    end
  end

  private

  def chaos_round(folder, seed)
    round = [RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/test/chaos/round.rb"]
    run_command(*round, @workload, folder, seed.to_s, deadline: 60)
  end

  def outcome(folder, seed)
    output, errors, status = chaos_round(folder, seed)
    count = errors[/\Ainterrupted (\d+)\n\z/, 1]
    count && output.strip.empty? && status.success? ? [nil, count.to_i] : problem(seed, output + errors)
  rescue Minitest::Assertion => e
    problem(seed, e.message)
  end

  # Printed at once, as a full run is long.
  def problem(seed, text) = ["seed #{seed}: #{text[0, 1500]}".tap { warn _1 }, 0]
end
