# frozen_string_literal: true

# One round of the chaos test, in a process of its own: `ruby round.rb WORKLOAD FOLDER SEED`. It prints what went
# wrong. With "prepare" for the seed, it fills the folder with the undisturbed results to compare with.

require "tensorflow"
require "timeout"
require "tmpdir"
require_relative "disturbance"
require_relative "engine_workload"
require_relative "workload"

name, folder, seed = ARGV
kind = Chaos.const_get(name)
if seed == "prepare"
  kind.prepare(folder)
  exit
end

Dir.mktmpdir do |scratch|
  disturbance = Chaos::Disturbance.new(Random.new(Integer(seed)))
  workload = kind.new(folder, scratch)
  disturbance.race(workload.first_uses, within: 0.9)
  workload.make_models
  2.times { disturbance.race(workload.jobs, within: 0.12) }
  puts disturbance.errors, workload.wrong_results
  warn "interrupted #{disturbance.interruptions}"
end
