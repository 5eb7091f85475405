# frozen_string_literal: true

require_relative "probe"

module TensorFlow
  module Distribute
    # Ends a call that waits for a worker whose machine has gone silent, by cutting the connections to it.
    # gRPC's own keepalive cannot: a worker takes its pings during a long step for abuse, and hangs up.
    class Watchdog
      ATTEMPTS = 2

      # Takes the Addrinfo of each worker.
      def initialize(workers)
        @workers = workers
        @process = Process.pid
      end

      def call
        return unless @process == Process.pid

        @workers.each { |worker| disconnect(worker) if ATTEMPTS.times.none? { Probe.answers?(worker) } }
      end

      private

      def disconnect(worker)
        Dir.children("/dev/fd").each do |number|
          socket = BasicSocket.for_fd(number.to_i).tap { _1.autoclose = false }
          socket.shutdown if same?(socket.remote_address, worker)
        rescue SystemCallError, ArgumentError
          next
        end
      end

      # gRPC reaches IPv4 addresses through IPv6 sockets.
      def same?(peer, worker) = peer.ip? && worker.ip_unpack == [peer.ip_address.delete_prefix("::ffff:"), peer.ip_port]
    end
    private_constant :Watchdog
  end
end
