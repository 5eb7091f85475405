# frozen_string_literal: true

require "json"
require "open3"
require "rbconfig"

# Whatever could crash or hang, or needs a process that has not used TensorFlow yet, runs in a child under a deadline.
module ChildProcess
  PRELUDE = <<~'RUBY'
    def status_field(name) = File.read("/proc/self/status")[/^#{name}:\s+(\d+)/, 1].to_i
    def resident_mb = status_field("VmRSS") / 1024.0
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  RUBY

  def run_command(*command, env: {}, deadline: 120, **options)
    Open3.popen3(env, *command, pgroup: true, **options) do |input, output, errors, process|
      input.close
      readers = [output, errors].map { |stream| Thread.new { stream.read.force_encoding("UTF-8") } }
      unless process.join(deadline)
        Process.kill(:KILL, -process.pid)
        flunk "no end after #{deadline} s: #{readers.map(&:value).join}"
      end
      [*readers.map(&:value), process.value]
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
      puts JSON.generate([begin
        #{script}
      end])
    RUBY
    assert_predicate status, :success?, errors[0, 2000]
    assert_empty errors
    JSON.parse(output).first
  end

  def linux_only = RUBY_PLATFORM.include?("linux") || skip("reads /proc")
end
