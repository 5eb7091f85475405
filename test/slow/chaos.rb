# frozen_string_literal: true

require "test_helper"
require "support/chaos_rounds"

class LongChaosTest < Minitest::Test
  include ChaosRounds

  def test_many_rounds
    seeds = Array.new(Integer(ENV.fetch("ROUNDS", 2000))) { |index| Integer(ENV.fetch("FIRST_SEED", 1)) + index }

    puts "#{seeds.size} rounds, in which #{assert_chaos_leaves_right_results(seeds)} jobs were cut short"
  end
end
