# frozen_string_literal: true

require "io/wait"
require "socket"

module TensorFlow
  module Distribute
    # Finds out whether a worker is up. TensorFlow would wait for good, and not say for which.
    module Probe
      # What opens an HTTP/2 connection. It ends in an empty SETTINGS frame, which any gRPC server
      # answers with its own.
      PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
      FRAME_HEADER_BYTES = 9
      SETTINGS_TYPE = 4
      ATTEMPT_SECONDS = 2
      RETRY_SECONDS = 0.1
      TIMEOUTS = {connect_timeout: ATTEMPT_SECONDS, resolv_timeout: ATTEMPT_SECONDS}.freeze

      class << self
        # Returns the Addrinfo of this machine's end of the connection, and of the worker's.
        def await(name, host, port, deadline)
          handshake(host, port.to_i)
        rescue SystemCallError, SocketError, IOError => e
          if Process.clock_gettime(Process::CLOCK_MONOTONIC) < deadline
            sleep(RETRY_SECONDS)
            retry
          end
          message = "worker #{name} at #{host}:#{port} is not up: #{e.message}"
          raise UnavailableError, message, cause: nil
        end

        def answers?(worker)
          handshake(*worker.ip_unpack)
          true
        rescue SystemCallError, IOError
          false
        end

        # An unused port at this machine's end, where workers can call back the process that joins.
        def free_address(own)
          TCPServer.open(own.ip_address, 0) { |server| server.local_address.inspect_sockaddr }
        end

        private

        def handshake(host, port)
          Socket.tcp(host, port, **TIMEOUTS) do |socket|
            socket.write(PREFACE)
            unless next_frame_type(socket) == SETTINGS_TYPE
              raise IOError, "what listens there does not answer as gRPC"
            end

            [socket.local_address, socket.remote_address]
          end
        end

        # nil if nothing comes in time.
        def next_frame_type(socket)
          socket.readpartial(FRAME_HEADER_BYTES).getbyte(3) if socket.wait_readable(ATTEMPT_SECONDS)
        end
      end
    end
    private_constant :Probe
  end
end
