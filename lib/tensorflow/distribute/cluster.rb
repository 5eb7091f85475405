# frozen_string_literal: true

require "json"
require_relative "watchdog"

module TensorFlow
  module Distribute
    # The addresses of some workers: `Cluster.new(worker: ["a:2222", "b:2222"])`.
    class Cluster
      # The job of the process that joins and drives the others.
      CLIENT = "localhost"
      ADDRESS = /\A(?:\[(?<host>[\h:.]+)\]|(?<host>[\w.-]+)):(?<port>\d{1,5})\z/
      # What TensorFlow gets for joining even if the last worker came up at the deadline.
      HANDSHAKE_SECONDS = 5
      private_constant :CLIENT, :ADDRESS, :HANDSHAKE_SECONDS

      # Each job's addresses, and this process's own [job, index] if TF_CONFIG names one.
      attr_reader :jobs, :task

      def self.from_env(tf_config = ENV.fetch("TF_CONFIG", nil))
        raise FailedPreconditionError, "TF_CONFIG is not set" if tf_config.nil? || tf_config.strip.empty?

        config = JSON.parse(tf_config)
        unless config.is_a?(Hash) && config["cluster"].is_a?(Hash)
          raise InvalidArgumentError, "TF_CONFIG needs a \"cluster\" object"
        end

        new(config)
      rescue JSON::ParserError => e
        raise InvalidArgumentError, "TF_CONFIG is not JSON: #{e.message[0, 200]}", cause: nil
      end

      # Takes the jobs, or a Hash laid out as TF_CONFIG is.
      def initialize(spec)
        unless spec.is_a?(Hash) && spec.any?
          raise InvalidArgumentError, "a cluster is a Hash from job names to addresses"
        end

        jobs, @task = jobs_and_task(spec.transform_keys(&:to_s))
        @jobs = jobs.to_h { |job, addresses| [checked_name(job.to_s), checked_addresses(job, addresses)] }.freeze
        twice, = @jobs.values.flatten.tally.find { |_, count| count > 1 }
        raise InvalidArgumentError, "two tasks have the address #{twice}" if twice
      end

      # The device of each task of a job.
      def devices(job = "worker")
        addresses_of(job).each_index.map { |index| "/job:#{job}/replica:0/task:#{index}/device:CPU:0" }
      end

      # Starts this process's worker, which serves in the background until the process ends. Returns its address.
      def serve(job: @task&.first || "worker", index: @task&.last || 0, trusted_network: false)
        demand_trust(trusted_network)
        address = addresses_of(job)[index] if index.is_a?(Integer) && index >= 0
        unless address
          raise InvalidArgumentError, "job #{job} has no task #{index.inspect}; it has #{addresses_of(job)}"
        end

        Dispatch::Runtime.start
        Native.serve(server_def(@jobs, job.to_s, index))
        address
      rescue UnknownError => e
        raise UnavailableError, "Cannot listen on the port of #{address}; is it in use? (#{e.message})"
      end

      # Makes the workers' devices this process's own, waiting at most `timeout:` seconds for them. Joining again,
      # as after a worker's restart, keeps this process's tensors and variables.
      def join(trusted_network: false, timeout: 30)
        demand_trust(trusted_network)
        deadline = deadline_after(timeout)
        own, workers = await_tasks(deadline).transpose
        Dispatch::Runtime.start
        # A silent worker is given up on after this long, not after 20 seconds. TensorFlow reads it once.
        ENV["TF_GRPC_DEFAULT_OPTIONS"] ||= "grpc.min_reconnect_backoff_ms=3000"
        definition = server_def({**@jobs, CLIENT => [Probe.free_address(own.first)]}, CLIENT, 0)
        Native.join_cluster(definition, Dispatch::Runtime.threads, ([deadline - now, HANDSHAKE_SECONDS].max * 1000).ceil)
        Concurrency::Interruptible.watchdog = Watchdog.new(workers)
        self
      end

      def inspect = "#<#{self.class} #{@jobs}>"

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def deadline_after(timeout)
        return now + timeout if timeout.is_a?(Numeric) && timeout.between?(0, 86_400)

        raise InvalidArgumentError, "timeout: must be 0 to 86400 seconds"
      end

      # Both ends of a connection to each task.
      def await_tasks(deadline)
        @jobs.flat_map do |job, addresses|
          addresses.each_with_index.map do |address, index|
            host, port = ADDRESS.match(address).captures.compact
            Probe.await("/job:#{job}/task:#{index}", host, port, deadline)
          end
        end
      end

      def addresses_of(job)
        @jobs.fetch(job.to_s) { raise NotFoundError, "the cluster has no job #{job}; it has #{@jobs.keys}" }
      end

      def jobs_and_task(spec)
        return [spec, nil] unless spec["cluster"].is_a?(Hash)

        own = spec["task"].transform_keys(&:to_s) if spec["task"].is_a?(Hash)
        [spec["cluster"], own && [own["type"].to_s, own["index"]]]
      end

      def checked_name(job)
        return job if job.b.match?(/\A[a-z]\w*\z/i) && job != CLIENT

        raise InvalidArgumentError, "#{job.inspect} cannot name a job"
      end

      def checked_addresses(job, addresses)
        list = [addresses].flatten.map { |address| address.to_s.strip.freeze }
        wrong = list.empty? ? "none" : list.find { |address| !address.b[ADDRESS, :port].to_i.between?(1, 65_535) }
        raise InvalidArgumentError, "job #{job} needs addresses as HOST:PORT, got #{wrong.inspect}" if wrong

        list.freeze
      end

      def demand_trust(trusted)
        return if trusted == true

        raise PermissionDeniedError,
              "TensorFlow's runtime listens on every interface with no authentication, and whoever reaches its port " \
              "can run any op, file ops included. If a firewall keeps others out, say so with " \
              "trusted_network: true, or --trusted-network"
      end

      def server_def(jobs, job, index)
        job_defs = jobs.map do |name, addresses|
          {name:, tasks: addresses.each_index.zip(addresses).to_h}
        end
        config = {
          intra_op_parallelism_threads: Dispatch::Runtime.threads,
          inter_op_parallelism_threads: Dispatch::Runtime.threads
        }
        Native.encode_proto(:ServerDef, cluster: {job: job_defs}, job_name: job, task_index: index,
                                        default_session_config: config, protocol: "grpc")
      end
    end
  end
end
