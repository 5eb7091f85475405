# frozen_string_literal: true

require "test_helper"

# Every target of `rake test:sweep`, with its first few seeds.
class SweepTest < Minitest::Test
  parallelize_me!

  # A fork costs far more than a call, so all the cases pose as the seeds of one target.
  SLICE = <<~RUBY.freeze
    require "#{ROOT}/test/sweep/runner"

    Slice = Struct.new(:cases) do
      def call_for(index) = cases[index].then { |target, seed| target.call_for(seed) }

      def failures
        found = Sweep::Runner.new(0..(cases.size - 1)).failures(self)
        found.map { |failure| Sweep::Runner::Failure.new(*cases[failure.seed], failure.cause).to_s }
      end
    end
  RUBY

  def setup = linux_only

  slow def test_raw_ops
    assert_survives "Sweep::RawOp.all", seeds: 6, at_least: 1000
  end

  slow def test_raw_ops_that_have_guards
    assert_survives <<~RUBY.chomp, seeds: 50, at_least: 100
      Sweep::RawOp.all.select { Tf.const_get(:Dispatch)::Guards.coverage(Tf::RawOps.describe(_1.name).name.to_sym) }
    RUBY
  end

  slow def test_public_functions_eagerly_and_traced
    assert_survives "Sweep::PublicFunction.all", seeds: 8, at_least: 800
  end

  def test_layers_composites_and_datasets
    assert_survives "require('#{ROOT}/test/sweep/recipes') && Sweep.recipes", seeds: 1, at_least: 340
  end

  private

  def assert_survives(targets, seeds:, at_least:)
    count, failures = in_child(<<~RUBY, before: SLICE, deadline: 300)
      targets = #{targets}
      [targets.size, Slice.new(targets.product([*1..#{seeds}])).failures]
    RUBY

    assert_operator count, :>=, at_least
    assert_empty failures
  end
end
