# frozen_string_literal: true

require "rbconfig"
require "socket"

# Worker processes on loopback, for tests and for the benchmark.
class LocalCluster
  ROOT = File.expand_path("../..", __dir__)
  # Nothing may leave this machine, so gRPC must not use a proxy.
  NO_PROXY = %w[grpc_proxy http_proxy https_proxy].to_h { [_1, nil] }.freeze

  # Workers listen on every interface. Where the machine allows it, this gives them one with loopback alone.
  def self.isolated(*command)
    wrapper = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    system(*wrapper, "true", err: File::NULL) ? wrapper + command : command
  end

  def self.open(count)
    yield cluster = new(count)
  ensure
    cluster&.stop
  end

  attr_reader :addresses, :pids

  def initialize(count)
    free_ports = Array.new(count) { TCPServer.new("127.0.0.1", 0) }
    @addresses = free_ports.map { |server| server.local_address.inspect_sockaddr }
    free_ports.each(&:close)
    @pids = []
    count.times { |task| start(task) }
  end

  def start(task)
    worker = [RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "worker", "--trusted-network"]
    options = ["--workers", @addresses.join(","), "--task", task.to_s, "--threads", "1"]
    @pids[task] = spawn(NO_PROXY, *worker, *options, out: File::NULL)
  end

  def signal(task, name)
    Process.kill(name, @pids[task])
    Process.wait2(@pids[task]).last.tap { @pids[task] = nil }
  end

  def stop = @pids.each_index { |task| signal(task, :KILL) if @pids[task] }

  def strategy(**options)
    Tf::Distribute::DataParallelStrategy.new({worker: @addresses}, trusted_network: true, **options)
  end
end
