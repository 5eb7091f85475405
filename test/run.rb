# frozen_string_literal: true

# Runs tests in one worker process per core: ruby test/run.rb [FILES] [MINITEST OPTIONS]
# WORKERS=n sets their number, PART=fast or PART=slow picks tests, and TIMES=file writes down what each one cost.

$LOAD_PATH.unshift(File.expand_path("../lib", __dir__), __dir__)
require "etc"
require "minitest/autorun"
require "runner/pool"

# Each worker and its children hold TensorFlow, so memory sets the limit on a large machine.
MOST_WORKERS = 8

files = ARGV.shift(ARGV.take_while { !_1.start_with?("-") }.size).map { File.expand_path(_1) }
files = Dir.glob("**/*_test.rb", base: __dir__).map { File.join(__dir__, _1) } if files.empty?
size = Integer(ENV.fetch("WORKERS") { [Etc.nprocessors, MOST_WORKERS].min })
abort "WORKERS must be at least 1" if size < 1
part = ENV.fetch("PART", "all")
abort "PART must be fast, slow or all" unless %w[fast slow all].include?(part)

files.each { |file| require file }
TestRunner::Pool.new(files, size, part:, times: ENV.fetch("TIMES", nil)).install
