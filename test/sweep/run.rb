# frozen_string_literal: true

# The whole sweep: ruby -Ilib test/sweep/run.rb [FIRST_SEED LAST_SEED [REGEXP]]

require "tensorflow"
require_relative "recipes"
require_relative "runner"

seeds = Integer(ARGV.fetch(0, 1))..Integer(ARGV.fetch(1, 1000))
targets = (Sweep::RawOp.all + Sweep::PublicFunction.all + Sweep.recipes).select do |target|
  target.name.match?(ARGV.fetch(2, ""))
end
$stdout.sync = true
failed = targets.count do |target|
  options = target.is_a?(Sweep::Recipe) ? {memory_bytes: Sweep::Recipe::MEMORY_BYTES} : {}
  Sweep::Runner.new(seeds, **options).failures(target).each { |failure| puts failure }.any?
end
puts "#{targets.size} targets, #{targets.size * seeds.size} calls", "#{targets.size - failed} passed, #{failed} failed"
exit failed.zero?
