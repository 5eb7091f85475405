# frozen_string_literal: true

require "test_helper"
require "support/chaos_rounds"

# A slice of `rake test:chaos`.
class ChaosTest < Minitest::Test
  include ChaosRounds

  slow def test_interrupts_and_races_leave_right_results
    assert_operator assert_chaos_leaves_right_results([*1..16]), :>, 0
  end
end
