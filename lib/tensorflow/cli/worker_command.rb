# frozen_string_literal: true

require "optparse"

module TensorFlow
  module CLI
    # `tensorflow-ruby worker`.
    module WorkerCommand
      class << self
        def run(words)
          Loading.load(:distribute)
          options = parse(words)
          Tf.configure(threads: options[:threads])
          cluster = cluster_of(options[:workers])
          # TensorFlow cannot stop a server, and its threads would hold up an ordinary exit.
          %w[TERM INT].each { |signal| trap(signal) { exit!(true) } }
          task = {index: options[:task]}.compact
          address = cluster.serve(**task, trusted_network: options.key?(:"trusted-network"))
          puts "Worker #{address} is ready. It listens on every interface, with no authentication."
          $stdout.flush
          sleep
        end

        private

        def cluster_of(workers)
          workers ? Distribute::Cluster.new(worker: workers) : Distribute::Cluster.from_env
        end

        def parse(words)
          parser = OptionParser.new("Usage: tensorflow-ruby worker --trusted-network [options]")
          parser.on("--trusted-network")
          parser.on("--workers A,B", Array)
          parser.on("--task N", Integer)
          parser.on("--threads N", Integer)
          options = {}
          rest = parser.parse(words, into: options)
          raise OptionParser::NeedlessArgument, rest.first if rest.any?

          options
        end
      end
    end
  end
end
