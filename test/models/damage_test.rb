# frozen_string_literal: true

require "test_helper"
require "support/damage"

class DamageTest < Minitest::Test
  Damage.all.each do |damage|
    define_method(:"test_a_damaged_#{damage.name}_raises_or_runs") do
      linux_only

      assert_empty Sweep::Runner.new(1..Integer(ENV.fetch("SEEDS", 200))).failures(damage).map(&:to_s)
    end
  end
end
