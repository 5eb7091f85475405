# frozen_string_literal: true

# A fixed amount of work, shared among some "workers" or Ruby "threads". Answers as gem_side.rb does.

require "tensorflow"
require_relative "../test/support/local_cluster"
require_relative "harness"
require_relative "rows"

kind, count = ARGV
count = Integer(count)
Tf.configure(threads: 1)

if kind == "workers"
  LocalCluster.open(count) do |cluster|
    epoch = cluster.strategy.scope { Rows.epoch(1536, batch_size: 512) { |layers| Rows.convnet(layers, [32, 64]) } }
    Harness.serve { |_, repeats| Harness.time(repeats, &epoch) }
  end
else
  predict = Rows.mobilenet(1)
  work = -> { Array.new(count) { Thread.new { (8 / count).times { predict.call } } }.each(&:join) }
  Harness.serve { |_, repeats| Harness.time(repeats, &work) }
end
