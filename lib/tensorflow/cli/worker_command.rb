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
          cluster = options[:workers] ? Distribute::Cluster.new(worker: options[:workers]) : Distribute::Cluster.from_env
          # TensorFlow cannot stop a server, and its threads would hold up an ordinary exit.
          %w[TERM INT].each { |signal| trap(signal) { exit!(true) } }
          address = cluster.serve(**{index: options[:task]}.compact, trusted_network: options.key?(:"trusted-network"))
          puts "Worker #{address} is ready. It listens on every interface, with no authentication."
          $stdout.flush
          sleep
        end

        private

        def parse(words)
          parser = OptionParser.new("Usage: tensorflow-ruby worker --trusted-network [options]")
          parser.on("--trusted-network")
          parser.on("--workers A,B", Array)
          parser.on("--task N", Integer)
          parser.on("--threads N", Integer)
          options = {}
          stray, = parser.parse(words, into: options)
          raise OptionParser::NeedlessArgument, stray if stray

          options
        end
      end
    end
  end
end
