# frozen_string_literal: true

# The program of a worker: loads the test files, and runs each test that the pool asks for.

$LOAD_PATH.unshift(File.expand_path("../../lib", __dir__), File.expand_path("..", __dir__))
require "minitest/autorun"

module TestRunner
  module Serve
    REQUESTS = IO.new(3, "rb").tap { _1.close_on_exec = true }
    ANSWERS = IO.new(4, "wb").tap { _1.close_on_exec = true }

    # Takes the place of `Minitest.run`, so that the `after_run` hooks still clean up.
    def run(_arguments)
      ANSWERS.sync = true
      Marshal.dump(Serve.outcome(*Marshal.load(REQUESTS)), ANSWERS) until REQUESTS.eof? # rubocop:disable Security
      true
    end

    def self.outcome(class_name, name, seed)
      srand(seed)
      before = cpu_time
      result = Object.const_get(class_name).new(name).run
      failures = result.failures.map { [_1.class, _1.message, _1.backtrace] }
      [result.assertions, result.time, cpu_time - before, failures]
    end

    # With that of the children that have ended.
    def self.cpu_time = Process.times.to_a.sum
  end
end

Minitest.singleton_class.prepend(TestRunner::Serve)
ARGV.shift(ARGV.size).each { |file| require file }
