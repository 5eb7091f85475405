# frozen_string_literal: true

require "io/wait"
require "socket"

module TensorFlow
  module Distribute
    # Finds out whether a worker is up. TensorFlow itself would wait for good, and not say for which.
    module Probe
      # HTTP/2's greeting and an empty SETTINGS frame, which any gRPC server answers with its own.
      GREETING = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
      SETTINGS = 4
      ATTEMPT_SECONDS = 2

      class << self
        # Returns the Addrinfo of this machine's end of the connection, and of the worker's.
        def await(name, host, port, deadline)
          greet(host, port.to_i)
        rescue SystemCallError, SocketError, IOError => e
          retry if Process.clock_gettime(Process::CLOCK_MONOTONIC) < deadline && sleep(0.1)
          raise UnavailableError, "worker #{name} at #{host}:#{port} is not up: #{e.message}", cause: nil
        end

        def answers?(worker)
          greet(*worker.ip_unpack).any?
        rescue SystemCallError, IOError
          false
        end

        # Workers call back to the process that joins.
        def free_address(own) = TCPServer.open(own.ip_address, 0) { |server| server.local_address.inspect_sockaddr }

        private

        def greet(host, port)
          Socket.tcp(host, port, connect_timeout: ATTEMPT_SECONDS, resolv_timeout: ATTEMPT_SECONDS) do |socket|
            socket.write(GREETING)
            answer = socket.readpartial(9) if socket.wait_readable(ATTEMPT_SECONDS)
            raise IOError, "what listens there does not answer as gRPC" unless answer&.getbyte(3) == SETTINGS

            [socket.local_address, socket.remote_address]
          end
        end
      end
    end
    private_constant :Probe
  end
end
