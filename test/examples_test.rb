# frozen_string_literal: true

require "test_helper"

class ExamplesTest < Minitest::Test
  def test_digits_learns
    output, errors, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/digits.rb")

    assert_predicate status, :success?, errors
    assert_empty errors
    assert_operator Float(output[/Held-out accuracy: ([\d.]+)%/, 1]), :>=, 93
  end
end
