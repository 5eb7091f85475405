# frozen_string_literal: true

require "fiddle"
require "io/wait"
require "tmpdir"
require_relative "targets"

module Sweep
  # Runs each target's cases in a forked child, and reports those that ended it, hung it, or raised something
  # other than a TensorFlow::Error.
  class Runner
    CASE_SECONDS = 10
    MEMORY_BYTES = 6 << 30
    FATAL_SIGNALS = %w[ABRT SEGV BUS ILL FPE].freeze
    Failure = Struct.new(:target, :seed, :cause) do
      def to_s = "#{target.name} seed #{seed}: #{cause}\n    #{Runner.describe(target.call_for(seed).drop(2))[0, 700]}"
    end

    def self.describe(value)
      case value
      when Tf::Tensor
        shown = "=#{value.value}" if value.dtype.match?(/int/) && value.element_count < 7
        "#{value.dtype}#{value.shape}#{shown}"
      when Array then "[#{value.map { describe(_1) }.join(", ")}]"
      when Hash then value.map { |key, item| "#{key}: #{describe(item)}" }.join(", ")
      else value.inspect
      end
    end

    def initialize(seeds, failures_per_target: 3, memory_bytes: MEMORY_BYTES)
      @seeds = seeds
      @failures_per_target = failures_per_target
      @memory_bytes = memory_bytes
    end

    def failures(target)
      found = []
      remaining = @seeds
      while found.size < @failures_per_target
        failure = Dir.mktmpdir { |folder| supervise(target, remaining, folder) } or break
        found << failure
        remaining = (failure.seed + 1)..@seeds.last
      end
      found
    end

    private

    def supervise(target, seeds, folder)
      progress, writer = IO.pipe
      pid = fork { work(target, seeds, writer, folder) }
      writer.close
      last, hung = follow(progress)
      Process.kill(:KILL, pid) if hung
      status = Process.wait2(pid).last
      Failure.new(target, last, hung ? "hung" : cause(status, folder)) unless status.success?
    ensure
      progress.close
    end

    def follow(progress)
      last = nil
      while progress.wait_readable(CASE_SECONDS)
        line = progress.gets or return [last, false]
        last = line.to_i
      end
      [last, true]
    end

    def cause(status, folder)
      log = File.binread(File.join(folder, "log")).force_encoding("UTF-8").scrub
      line = log.lines.grep(/^F\d|what\(\)|^raised|free|corrupt/).first
      reason = line&.sub(/\AF\d+ +\S+ +\d+ /, "")&.strip&.slice(0, 260)
      "#{status.signaled? ? Signal.signame(status.termsig) : "exit"} #{reason}"
    end

    def work(target, seeds, progress, folder)
      confine(folder)
      seeds.each do |seed|
        progress.puts(seed)
        attempt(*target.call_for(seed))
      end
      exit!(0)
    rescue Exception => e # rubocop:disable Lint/RescueException
      # A NoMemoryError has no backtrace.
      place = e.backtrace&.grep(%r{lib/tensorflow})&.first
      warn "raised #{e.class}: #{e.message.scrub.lines.first.strip} at #{place}"
      exit!(1)
    end

    def attempt(receiver, name, arguments, keywords)
      [receiver.public_send(name, *arguments, **keywords)].flatten.each(&:inspect)
    rescue Tf::Error
      nil
    end

    def confine(folder)
      Dir.chdir(folder)
      [$stdout, $stderr].each { |stream| stream.reopen("log", "a").sync = true }
      Process.setrlimit(:DATA, @memory_bytes)
      Process.setrlimit(:CORE, 0)
      # Ruby's own crash report spends seconds reading the library's symbols.
      parameters = [Fiddle::TYPE_INT, Fiddle::TYPE_VOIDP]
      signal = Fiddle::Function.new(Fiddle::Handle::DEFAULT["signal"], parameters, Fiddle::TYPE_VOIDP)
      FATAL_SIGNALS.each { |name| signal.call(Signal.list[name], nil) }
    end
  end
end
