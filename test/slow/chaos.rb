# frozen_string_literal: true

require "test_helper"
require "support/chaos_rounds"

class LongChaosTest < Minitest::Test
  include ChaosRounds

  def test_many_rounds = run_rounds("Workload", 2000)
  def test_many_rounds_over_the_engines = run_rounds("EngineWorkload", 500)

  private

  def run_rounds(workload, count)
    seeds = Array.new(Integer(ENV.fetch("ROUNDS", count))) { |index| Integer(ENV.fetch("FIRST_SEED", 1)) + index }
    cut_short = assert_chaos_leaves_right_results(seeds, workload:)

    puts "#{workload}: #{seeds.size} rounds, in which #{cut_short} jobs were cut short"
  end
end
