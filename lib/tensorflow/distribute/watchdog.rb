# frozen_string_literal: true

require_relative "probe"

module TensorFlow
  module Distribute
    # Ends a call that waits for a worker whose machine has gone silent, by cutting the connections
    # to it. gRPC's own keepalive cannot: a worker takes its pings during a long step for abuse, and
    # hangs up.
    class Watchdog
      ATTEMPTS = 2

      # Takes the Addrinfo of each worker.
      def initialize(workers)
        # A forked child watches none, since the connections that it inherits are its parent's.
        @workers = Concurrency::ProcessLocal.new { [] }
        @workers.value = workers
      end

      def call
        @workers.value.each { |worker| disconnect(worker) if silent?(worker) }
      end

      private

      def silent?(worker) = ATTEMPTS.times.none? { Probe.answers?(worker) }

      # gRPC does not show its sockets, so each open descriptor is tried.
      def disconnect(worker)
        Dir.children("/dev/fd").each do |number|
          socket = BasicSocket.for_fd(number.to_i)
          socket.autoclose = false
          socket.shutdown if same_address?(socket.remote_address, worker)
        rescue SystemCallError, ArgumentError
          next
        end
      end

      # gRPC reaches IPv4 addresses through IPv6 sockets.
      def same_address?(peer, worker)
        peer.ip? && worker.ip_unpack == [peer.ip_address.delete_prefix("::ffff:"), peer.ip_port]
      end
    end
    private_constant :Watchdog
  end
end
