# frozen_string_literal: true

require_relative "cluster_spec"
require_relative "probe"
require_relative "watchdog"

module TensorFlow
  module Distribute
    # The addresses of some workers. They are grouped into *jobs*, and each address is one *task* of
    # its job. Making a cluster connects to nothing.
    #
    # @example
    #   cluster = Tf::Distribute::Cluster.new(worker: ["a:2222", "b:2222"])
    #   cluster.jobs # => {"worker" => ["a:2222", "b:2222"]}
    #   cluster.devices.last # => "/job:worker/replica:0/task:1/device:CPU:0"
    class Cluster
      # The least time that TensorFlow gets for joining, even if a worker came up at the deadline.
      HANDSHAKE_SECONDS = 5
      # With these, gRPC gives up on a silent worker after 3 seconds, and not after 20.
      GRPC_OPTIONS = "grpc.min_reconnect_backoff_ms=3000"
      private_constant :HANDSHAKE_SECONDS, :GRPC_OPTIONS

      # A Hash from each job's name to its addresses.
      attr_reader :jobs
      # This process's own `[job, index]` if `TF_CONFIG` names one, or else `nil`.
      attr_reader :task

      # The cluster that the JSON in `TF_CONFIG` describes.
      #
      # @example
      #   config = '{"cluster": {"worker": ["a:2222"]}, "task": {"type": "worker", "index": 0}}'
      #   Tf::Distribute::Cluster.from_env(config).task # => ["worker", 0]
      def self.from_env(tf_config = ENV.fetch("TF_CONFIG", nil))
        new(ClusterSpec.parse_tf_config(tf_config))
      end

      # Takes each job's addresses as `HOST:PORT`, or a Hash laid out as `TF_CONFIG` is.
      def initialize(spec)
        @jobs, @task = ClusterSpec.jobs_and_task(spec)
      end

      # The device name of each task of a job, for {TensorFlow.device}.
      def devices(job = "worker")
        tasks = addresses_of(job).each_index
        tasks.map { |index| "/job:#{job}/replica:0/task:#{index}/device:CPU:0" }
      end

      # Starts this process's worker, and returns its address. It serves in the background until the
      # process ends.
      #
      # A worker listens on every interface, and runs any op for whoever reaches its port. So this
      # raises unless `trusted_network:` is `true`.
      def serve(job: @task&.first || "worker", index: @task&.last || 0, trusted_network: false)
        check_trusted(trusted_network)
        address = address_of(job, index)
        Dispatch::Runtime.start
        Native.serve(server_def(@jobs, job.to_s, index))
        address
      rescue UnknownError => e
        raise UnavailableError,
              "Cannot listen on the port of #{address}; is it in use? (#{e.message})"
      end

      # Makes the workers' devices usable from this process, and waits at most `timeout:` seconds
      # for them to come up. Joining again, as after a worker's restart, keeps this process's
      # tensors and variables.
      #
      # This process then listens too, so it needs `trusted_network: true` as {#serve} does.
      def join(trusted_network: false, timeout: 30)
        check_trusted(trusted_network)
        deadline = deadline_after(timeout)
        own_ends, worker_ends = await_tasks(deadline).transpose
        Dispatch::Runtime.start
        # TensorFlow reads this once, at its first connection.
        ENV["TF_GRPC_DEFAULT_OPTIONS"] ||= GRPC_OPTIONS
        definition = client_def(Probe.free_address(own_ends.first))
        seconds = [deadline - now, HANDSHAKE_SECONDS].max
        Native.join_cluster(definition, Dispatch::Runtime.threads, (seconds * 1000).ceil)
        Concurrency::Interruptible.watchdog = Watchdog.new(worker_ends)
        self
      end

      # Shows each job's addresses.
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
            host, port = ClusterSpec.host_and_port(address)
            Probe.await("/job:#{job}/task:#{index}", host, port, deadline)
          end
        end
      end

      def addresses_of(job)
        @jobs.fetch(job.to_s) do
          raise NotFoundError, "the cluster has no job #{job}; it has #{@jobs.keys}"
        end
      end

      def address_of(job, index)
        addresses = addresses_of(job)
        return addresses[index] if index.is_a?(Integer) && index.between?(0, addresses.size - 1)

        raise InvalidArgumentError, "job #{job} has no task #{index.inspect}; it has #{addresses}"
      end

      def check_trusted(trusted)
        return if trusted == true

        raise PermissionDeniedError,
              "TensorFlow's runtime listens on every interface with no authentication, and " \
              "whoever reaches its port can run any op, file ops included. If a firewall keeps " \
              "others out, say so with trusted_network: true, or --trusted-network"
      end

      # The process that joins is the only task of one more job.
      def client_def(address)
        job = ClusterSpec::CLIENT_JOB
        server_def({**@jobs, job => [address]}, job, 0)
      end

      def server_def(jobs, job, index)
        job_defs = jobs.map do |name, addresses|
          {name:, tasks: addresses.each_index.zip(addresses).to_h}
        end
        threads = Dispatch::Runtime.threads
        within, between = Native.pool_sizes(threads)
        # A worker has one caller, and must leave the other cores to the other workers.
        between = threads if threads.positive?
        config = {intra_op_parallelism_threads: within, inter_op_parallelism_threads: between}
        Native.encode_proto(:ServerDef, cluster: {job: job_defs}, job_name: job, task_index: index,
                                        default_session_config: config, protocol: "grpc")
      end
    end
  end
end
