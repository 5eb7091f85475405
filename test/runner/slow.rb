# frozen_string_literal: true

module TestRunner
  # `slow def test_...` moves a test from `rake test` to `rake test:slow`.
  module Slow
    def self.tests = @tests ||= []
    def self.part_of(test_class, name) = tests.include?([test_class, name]) ? "slow" : "fast"

    def slow(name) = Slow.tests << [self, instance_method(name).name.to_s]
  end
end
