# frozen_string_literal: true

require "json"

module TensorFlow
  module Distribute
    # Reads and checks what a user gives as a cluster.
    module ClusterSpec
      # The job of the process that joins and drives the others, so no user's job may have the name.
      CLIENT_JOB = "localhost"
      JOB_NAME = /\A[a-z]\w*\z/i
      ADDRESS = /\A(?:\[(?<host>[\h:.]+)\]|(?<host>[\w.-]+)):(?<port>\d{1,5})\z/

      class << self
        def parse_tf_config(text)
          raise FailedPreconditionError, "TF_CONFIG is not set" if text.nil? || text.strip.empty?

          config = JSON.parse(text)
          return config if config.is_a?(Hash) && config["cluster"].is_a?(Hash)

          raise InvalidArgumentError, "TF_CONFIG needs a \"cluster\" object"
        rescue JSON::ParserError => e
          raise InvalidArgumentError, "TF_CONFIG is not JSON: #{e.message[0, 200]}", cause: nil
        end

        # Each job's addresses, and this process's own task or nil.
        def jobs_and_task(spec)
          unless spec.is_a?(Hash) && spec.any?
            raise InvalidArgumentError, "a cluster is a Hash from job names to addresses"
          end

          spec = spec.transform_keys(&:to_s)
          return [checked_jobs(spec), nil] unless spec["cluster"].is_a?(Hash)

          [checked_jobs(spec["cluster"]), job_and_index(spec["task"])]
        end

        def host_and_port(address) = ADDRESS.match(address).values_at(:host, :port)

        private

        def job_and_index(task)
          return unless task.is_a?(Hash)

          task = task.transform_keys(&:to_s)
          [task["type"].to_s, task["index"]]
        end

        def checked_jobs(given)
          jobs = given.to_h do |job, addresses|
            [checked_name(job.to_s), checked_addresses(job, addresses)]
          end
          repeated, = jobs.values.flatten.tally.find { |_address, count| count > 1 }
          raise InvalidArgumentError, "two tasks have the address #{repeated}" if repeated

          jobs.freeze
        end

        def checked_name(job)
          return job if job.b.match?(JOB_NAME) && job != CLIENT_JOB

          raise InvalidArgumentError, "#{job.inspect} cannot name a job"
        end

        def checked_addresses(job, given)
          addresses = [given].flatten.map { |address| address.to_s.strip.freeze }
          wrong = addresses.empty? ? "none" : addresses.find { |address| !address?(address) }
          return addresses.freeze unless wrong

          raise InvalidArgumentError,
                "job #{job} needs addresses as HOST:PORT, got #{wrong.inspect}"
        end

        def address?(text) = text.b[ADDRESS, :port].to_i.between?(1, 65_535)
      end
    end
    private_constant :ClusterSpec
  end
end
