# frozen_string_literal: true

require "test_helper"
require "net/http"
require "redis"
require "socket"

# The gem inside real servers, which these tests start on loopback.
class ServersTest < Minitest::Test
  APP = <<~RUBY.freeze
    require "active_job"
    require "tensorflow"
    Tf.configure(threads: 2)
    Tf.models.folder = #{MODELS.inspect}
    def score(row) = Tf.models[:churn].predict(amounts: row, plan: [0])[:churn].to_i
  RUBY
  JOB = <<~'RUBY'
    require "sidekiq"
    ActiveJob::Base.queue_adapter = :sidekiq
    ActiveJob::Base.logger = Logger.new(nil)
    class ScoreJob < ActiveJob::Base
      def perform(row, expected)
        right = score(row) == expected
        Sidekiq.redis do |redis|
          redis.incr("wrong") unless right
          done = redis.incr("done")
          redis.set("resident at #{done}", File.read("/proc/self/status")[/VmRSS:\s+(\d+)/, 1]) if (done % 1000).zero?
        end
      end
    end
  RUBY

  def setup
    @folder = Dir.mktmpdir
    @processes = []
  end

  def teardown
    @processes.reverse_each { |pid| Process.kill(:KILL, -pid) && Process.wait(pid) }
    FileUtils.rm_rf(@folder)
  end

  def test_ten_thousand_sidekiq_jobs
    redis, env = start_redis
    File.write("#{@folder}/jobs.rb", APP + JOB)
    enqueue = "load './jobs.rb'; 10_000.times { ScoreJob.perform_later(Tf.fill([1, 4], _1.to_f), _1 * 10) }"
    assert_predicate run_ruby(enqueue, env:, chdir: @folder).last, :success?
    start(env, RbConfig.ruby, "-I#{ROOT}/lib", Gem.bin_path("sidekiq", "sidekiq"), "-r", "./jobs.rb", "-c", "10")
    growth = (wait_for { redis.get("resident at 10000") }.to_i - redis.get("resident at 1000").to_i) / 1024.0
    puts "Sidekiq grew by #{growth.round(1)} MB"

    assert_nil redis.get("wrong")
    assert_operator growth, :<, 20
  end

  def test_puma_with_preloaded_workers
    port = start_puma
    answers = (0...2000).each_slice(250).map do |numbers|
      Thread.new { numbers.map { |number| Net::HTTP.get("127.0.0.1", "/#{number}", port).split.map(&:to_i) } }
    end.flat_map(&:value)

    assert_equal Array.new(2000) { [_1 * 10, 300] }, answers.map { _1.first(2) }
    assert_equal 2, answers.map(&:last).uniq.size
  end

  private

  def free_port = TCPServer.open("127.0.0.1", 0) { |server| server.addr[1] }

  def start(*command)
    @processes << spawn(*command, chdir: @folder, pgroup: true, %i[out err] => ["#{@folder}/log", "a"])
  end

  def start_redis
    port = free_port
    start("redis-server", "--bind", "127.0.0.1", "--port", port.to_s, "--save", "")
    redis = Redis.new(host: "127.0.0.1", port:)
    wait_for { redis.ping }
    [redis, {"REDIS_URL" => "redis://127.0.0.1:#{port}"}]
  end

  def start_puma
    port = free_port
    File.write("#{@folder}/puma.rb", "workers 2; threads 4, 4; preload_app!; bind 'tcp://127.0.0.1:#{port}'")
    File.write("#{@folder}/config.ru", APP + <<~'RUBY')
      ones = Tf.ones([300, 300], dtype: :float)
      answer = ->(number) { [score([[number] * 4]), ones.matmul(ones)[0, 0].to_i, Process.pid].join(" ") }
      answer.call(1)
      run ->(env) { [200, {}, [answer.call(env["PATH_INFO"][1..].to_i)]] }
    RUBY
    start(RbConfig.ruby, "-I#{ROOT}/lib", "-e", "require 'puma/cli'; Puma::CLI.new(%w[-C puma.rb]).run")
    wait_for { Net::HTTP.get("127.0.0.1", "/0", port) }
    port
  end

  def wait_for
    2400.times do
      result = yield
      result ? (return result) : sleep(0.1)
    rescue Errno::ECONNREFUSED, Redis::CannotConnectError
      sleep 0.1
    end
    flunk "no answer:\n#{File.read("#{@folder}/log").lines.last(30).join}"
  end
end
