# frozen_string_literal: true

require "json"
require "open3"
require "rbconfig"

# Whatever could crash or hang, or needs a process that has not used TensorFlow yet, runs in a child under a deadline.
module ChildProcess
  # `rake test:settings` runs the suite with one thread, with oneDNN and with every log, and the last two print.
  THREADS = ENV["TEST_THREADS"]&.to_i
  LOGS_EXPECTED = ENV["TF_ENABLE_ONEDNN_OPTS"] == "1" || ENV.key?("TF_CPP_MIN_LOG_LEVEL")
  LOG_STARTS = [/[IWE]\d{4} \d\d:/, "WARNING: All log messages", "To enable the following instructions",
                "tensorflow: oneDNN stays off"].freeze
  # A logged error goes on with its node and its places in TensorFlow's source.
  LOG_SEQUELS = [/$/, "\t [[", "=== Source Location Trace", /\S+\.(?:cc|h):\d+$/, "Hint: If you want"].freeze
  LOG_ENTRY = /^#{Regexp.union(LOG_STARTS)}.*\n(?:#{Regexp.union(LOG_SEQUELS)}.*\n)*/

  PRELUDE = <<~'RUBY'
    def status_field(name) = File.read("/proc/self/status")[/^#{name}:\s+(\d+)/, 1].to_i
    def resident_mb = status_field("VmRSS") / 1024.0
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    def forked
      reader, writer = IO.pipe
      pid = fork { writer.write(Marshal.dump(yield)) }
      writer.close
      reader.read.then { Process.wait2(pid).last.success? ? Marshal.load(_1) : raise("the child failed: #{$?}") }
    ensure
      reader.close
    end
  RUBY

  def run_command(*command, env: {}, deadline: 120, keep_logs: !LOGS_EXPECTED, **options)
    Open3.popen3(env, *command, pgroup: true, **options) do |input, output, errors, process|
      input.close
      readers = [output, errors].map { |stream| Thread.new { stream.read.force_encoding("UTF-8") } }
      unless process.join(deadline)
        Process.kill(:KILL, -process.pid)
        flunk "no end after #{deadline} s: #{readers.map(&:value).join}"
      end
      output, errors = readers.map(&:value)
      [output, keep_logs ? errors : errors.scrub.gsub(LOG_ENTRY, ""), process.value]
    rescue SignalException
      # The child has a process group of its own, so Ctrl-C does not reach it.
      Process.kill(:KILL, -process.pid) if process.alive?
      readers&.each(&:kill)
      raise
    end
  end

  def run_ruby(script, **options)
    run_command(RbConfig.ruby, "-Ku", "-I#{ROOT}/lib", "-e", PRELUDE + script, **options)
  end

  # The value of the script's last expression, through JSON. The script must succeed and stay silent.
  def in_child(script, before: "", **options)
    output, errors, status = run_ruby(<<~RUBY, **options)
      #{before}
      require "tensorflow"
      require "json"
      #{"Tf.configure(threads: #{THREADS})" if THREADS}
      puts JSON.generate([begin
        #{script}
      end])
    RUBY
    assert_predicate status, :success?, errors[0, 2000]
    assert_empty errors
    JSON.parse(output).first
  end

  # Repeats the work after a warm-up of half that length, in which the allocators find their level.
  def assert_flat_memory(work, count, setup: "", megabytes: 10)
    linux_only
    growth, threads = in_child(<<~RUBY, deadline: 900)
      #{setup}
      levels = [#{count / 2}, #{count}].map do |count|
        count.times { |index| #{work} }
        GC.start
        [resident_mb, status_field("Threads")]
      end
      levels.transpose.map { |before, after| after - before }
    RUBY
    assert_operator growth, :<, megabytes, "megabytes of growth"
    assert_operator threads, :<=, 1, "new threads"
  end

  def compile_library(path, source, *libraries)
    command = ["cc", "-shared", "-fPIC", "-o", path, "-xc", "-", "-xnone", *libraries]
    output, status = Open3.capture2e(*command, stdin_data: source)
    assert_predicate status, :success?, output
  end

  def self.installed = @installed ||= {}

  def needs(*features)
    known = ChildProcess.installed
    features.each do |feature|
      known[feature] = run_ruby("require '#{feature}'").last.success? unless known.key?(feature)
      skip "#{feature} is not installed" unless known[feature]
    end
  end

  def linux_only = RUBY_PLATFORM.include?("linux") || skip("reads /proc")
end
