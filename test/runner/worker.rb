# frozen_string_literal: true

require "rbconfig"

module TestRunner
  # A process that runs one test at a time. It starts on first use, and again after a crash.
  class Worker
    SECONDS_TO_STOP = 10

    def initialize(files)
      @files = files
    end

    # Fills in the test's outcome, and returns the CPU time that it took.
    def run(test)
      start unless @process
      Marshal.dump([test.class.name, test.name, Random.seed], @requests)
      test.assertions, test.time, cpu_time, failures = Marshal.load(@answers) # rubocop:disable Security/MarshalLoad
      test.failures = failures.map { |parts| failure(*parts) }
      cpu_time
    rescue EOFError, Errno::EPIPE
      test.failures << crash("The worker died in this test: #{wait}")
      test.time = 0.0
    end

    def finish(last_test)
      return unless @process

      status = wait
      last_test.failures.unshift(crash("The worker failed at exit, after this test: #{status}")) unless status.success?
    end

    # Ends a worker that is still busy, along with its children.
    def stop
      return unless @process

      Process.kill(:TERM, -@process.pid)
      Process.kill(:KILL, -@process.pid) unless @process.join(SECONDS_TO_STOP)
    rescue Errno::ESRCH
      nil
    end

    private

    # It is not a fork, because loading the tests may have started TensorFlow's threads.
    def start
      requests, @requests = IO.pipe(binmode: true)
      @answers, answers = IO.pipe(binmode: true)
      command = [RbConfig.ruby, *("-w" if $VERBOSE), File.join(__dir__, "serve.rb"), *@files]
      @process = Process.detach(spawn(*command, 3 => requests, 4 => answers, in: File::NULL, pgroup: true))
      [requests, answers].each(&:close)
    end

    def wait
      [@requests, @answers].each(&:close)
      @process.value.tap { @process = nil }
    end

    def crash(message) = failure(Minitest::UnexpectedError, message, [])

    # Only the text crosses the pipe, because an exception may hold what Marshal refuses.
    def failure(kind, message, backtrace)
      kind.new(RuntimeError.new).tap do |failure|
        failure.define_singleton_method(:message) { message }
        failure.define_singleton_method(:backtrace) { backtrace }
      end
    end
  end
end
