# frozen_string_literal: true

require "open3"
require "rbconfig"

# Times the sides of a comparison turn about, so that all see the same machine.
module Harness
  ROUND_SECONDS = 0.1
  RUBY = [RbConfig.ruby, "-I#{File.expand_path("../lib", __dir__)}"].freeze

  module_function

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def time(count)
    started = now
    index = 0
    while index < count
      yield
      index += 1
    end
    (now - started) / count
  end

  # Each side is a lambda from a repeat count to seconds per call. Returns each side's time in the typical round.
  def compare(*sides, rounds_if_slow: 5)
    warm = sides.map { |side| warm_up(side) }
    rounds = warm.max > 5 * ROUND_SECONDS ? rounds_if_slow : 41
    typical(Array.new(rounds) { sides.zip(warm).map { |side, seconds| side.call((ROUND_SECONDS / seconds).ceil) } })
  end

  # A pool's threads spin for a while after their work, on the cores that the next side needs.
  def resting(side, seconds) = ->(count) { side.call(count).tap { sleep seconds } }

  # Roughly the seconds per call, once the first has traced and compiled.
  def warm_up(side)
    seconds = Array.new(2) { side.call(1) }.last
    seconds < ROUND_SECONDS / 10 ? side.call(10) : seconds
  end

  # The round with the median ratio. A shared machine's speed drifts, so only times of one round compare.
  def typical(rounds) = rounds.sort_by { |first, second| first / (second || 1) }[rounds.size / 2]

  def duration(seconds)
    unit, scale = {"s" => 1, "ms" => 1e3}.find { |_, own| seconds * own >= 1 } || ["us", 1e6]
    "#{(seconds * scale).round(seconds < 1e-5 ? 2 : 1)} #{unit}"
  end

  def table(*titles) = puts("", line(*titles), line(*["---"] * titles.size))
  def line(first, *cells) = "| #{[first.ljust(42), *cells.map { _1.to_s.ljust(9) }].join(" | ")} |"
  def ratio(number) = format("%.2fx", number)

  def output_of(*command)
    text, status = Open3.capture2(*command)
    status.success? ? text : abort("failed: #{command}")
  end

  # The other end of a Peer.
  def serve
    $stdout.sync = true
    $stdin.each_line { |request| puts yield(request.split.first, Integer(request.split.last)) }
  end

  # A process that answers "row count" with seconds per call.
  class Peer
    def self.open(*command)
      Open3.popen2(*command) { |input, output| yield new(input, output) }
    end

    def self.gem(env = {}, &) = self.open(env, *RUBY, File.join(__dir__, "gem_side.rb"), &)

    def initialize(input, output)
      @input = input
      @output = output
    end

    def side(row)
      lambda do |count|
        @input.puts "#{row} #{count}"
        Float(@output.gets || abort("a side ended at #{row}"))
      end
    end
  end
end
