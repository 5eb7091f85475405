# frozen_string_literal: true

require "test_helper"

class ProcessLocalTest < Minitest::Test
  def test_each_process_has_its_own_value
    results = in_child(<<~RUBY)
      local = Tf.const_get(:Concurrency)::ProcessLocal.new { [] }
      local.value << "parent"
      in_descendants = forked do
        local.value << "child"
        [forked { local.value }, local.value]
      end
      [*in_descendants, local.value]
    RUBY

    assert_equal [[], ["child"], ["parent"]], results
  end

  def test_an_assigned_value_is_not_inherited
    results = in_child(<<~RUBY)
      local = Tf.const_get(:Concurrency)::ProcessLocal.new
      local.value = 1
      [forked { local.value }, local.value]
    RUBY

    assert_equal [nil, 1], results
  end
end
