# frozen_string_literal: true

# The whole sweep: ruby -Ilib test/sweep/run.rb [FIRST_SEED LAST_SEED [REGEXP]]

require "tensorflow"
require_relative "runner"

seeds = Integer(ARGV.fetch(0, 1))..Integer(ARGV.fetch(1, 1000))
targets = (Sweep::RawOp.all + Sweep::PublicFunction.all).select { |target| target.name.match?(ARGV.fetch(2, "")) }
runner = Sweep::Runner.new(seeds)
$stdout.sync = true
failed = targets.count { |target| runner.failures(target).each { |failure| puts failure }.any? }
puts "#{targets.size} targets, #{targets.size * seeds.size} calls", "#{targets.size - failed} passed, #{failed} failed"
exit failed.zero?
