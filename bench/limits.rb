# frozen_string_literal: true

# Prints the seconds of the measure that the argument names, in a process of its own.

require "timeout"
require_relative "harness"

loading = Harness.time(1) { require "tensorflow" }

def timeout
  endless = Tf.function { Tf.while_loop(->(i) { i >= 0 }, ->(i) { i * 1 }, [0]) }.tap(&:concrete_function)
  Harness.time(1) do
    Timeout.timeout(1) { endless.call }
  rescue Timeout::Error
    nil
  end
end

def longest_gap
  matrix = Tf.ones([1024, 1024], dtype: :float).tap { _1.matmul(_1) }
  side = (1024 * Math.cbrt(2 / Harness.time(3) { matrix.matmul(matrix) })).ceil
  matrix = Tf.ones([side, side], dtype: :float)
  product = Thread.new { matrix.matmul(matrix) }
  [].tap { |gaps| gaps << Harness.time(1) { sleep 0.01 } while product.alive? }.max
end

def inspecting
  gigabyte = Tf::Random.uniform([256, 1024, 1024])
  Harness.compare(->(count) { Harness.time(count) { gigabyte.inspect } }).first
end

puts ARGV == ["require"] ? loading : send({"inspect" => :inspecting, "ticker" => :longest_gap}.fetch(ARGV[0], :timeout))
