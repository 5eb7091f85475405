# frozen_string_literal: true

# One round of the chaos test, in a process of its own: `ruby round.rb FOLDER SEED`. It prints what went wrong.
# With "prepare" for the seed, it fills the folder with the undisturbed results that the rounds compare with.

require "tensorflow"
require "timeout"
require "tmpdir"
require_relative "disturbance"
require_relative "workload"

folder, seed = ARGV
if seed == "prepare"
  Chaos::Workload.prepare(folder)
  exit
end

Dir.mktmpdir do |scratch|
  disturbance = Chaos::Disturbance.new(Random.new(Integer(seed)))
  workload = Chaos::Workload.new(folder, scratch)
  disturbance.race(workload.first_uses, within: 0.9)
  workload.make_models
  2.times { disturbance.race(workload.jobs, within: 0.12) }
  puts disturbance.errors, workload.wrong_results
  warn "interrupted #{disturbance.interruptions}"
end
