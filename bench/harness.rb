# frozen_string_literal: true

require "open3"

# Times each row in Ruby and in its peer, turn about, so that both see the same machine.
module Harness
  ROUNDS = 9
  ROUND_SECONDS = 0.15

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

  # Each side is a lambda from a repeat count to seconds per call. Returns each side's median.
  def compare(*sides)
    counts = sides.map { |side| side.call(3).then { (ROUND_SECONDS / side.call(10)).ceil } }
    medians(Array.new(ROUNDS) { sides.zip(counts).map { |side, count| side.call(count) } })
  end

  def medians(rounds) = rounds.transpose.map { |times| times.sort[times.size / 2] }

  def duration(seconds) = seconds < 1e-3 ? format("%.1f us", seconds * 1e6) : format("%.1f ms", seconds * 1e3)

  # A process that answers "row count" with seconds per call.
  class Peer
    def initialize(*command)
      @input, @output, @process = Open3.popen2(*command)
    end

    def side(row)
      lambda do |count|
        @input.puts "#{row} #{count}"
        Float(@output.gets || abort("the peer ended at #{row}"))
      end
    end

    def close
      @input.close
      @process.join
    end
  end
end
