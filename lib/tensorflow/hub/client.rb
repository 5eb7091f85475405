# frozen_string_literal: true

require "net/http"
require "openssl"
require "zlib"
require_relative "../version"
require_relative "settings"

module TensorFlow
  module Hub
    # Requests to the hub, through redirects and proxies.
    class Client
      MAX_REDIRECTS = 10
      # Not Timeout::Error itself, which is the caller's.
      FAILURES = [SystemCallError, ::IOError, SocketError, OpenSSL::SSL::SSLError,
                  Net::OpenTimeout, Net::ReadTimeout, Net::WriteTimeout, Net::ProtocolError,
                  Net::HTTPBadResponse, Net::HTTPHeaderSyntaxError, Zlib::Error].freeze
      HEADERS = {"accept-encoding" => "identity",
                 "user-agent" => "tensorflow-ruby/#{VERSION}"}.freeze

      # The subject is for messages.
      def initialize(subject)
        @subject = subject
        @endpoint = Settings.endpoint
        @token = Settings.token
      end

      def server = origin(@endpoint)
      def token? = !@token.nil?

      # Ruby's own would show the token.
      def inspect = "#<#{self.class} #{server}>"

      # Returns the last response, or the first redirect that the block accepts.
      def head(path)
        follow(Net::HTTP::Head, path, Settings.lookup_timeout) do |response|
          return response if !response.is_a?(Net::HTTPRedirection) || yield(response)
        end
      end

      # Yields the last response, with its body still to read.
      def get(path)
        follow(Net::HTTP::Get, path, Settings.download_timeout) do |response|
          return yield response unless response.is_a?(Net::HTTPRedirection)
        end
      end

      private

      # Yields each response. The block leaves when it has the one that it wants.
      def follow(verb, path, timeout)
        uri = URI("#{server}#{@endpoint.path}#{path}")
        (MAX_REDIRECTS + 1).times do
          location = exchange(verb, uri, timeout) do |response|
            give_up(uri, "HTTP #{response.code}") if failed_elsewhere?(uri, response)
            yield response
            break response["location"] # Leaves the body of a redirect unread.
          end
          uri = redirected(uri, location)
        end
        give_up(uri, "too many redirects")
      end

      # A 403 or 404 from the storage, or from a firewall before it, says nothing of the model.
      def failed_elsewhere?(uri, response)
        origin(uri) != server && response.code.to_i >= 400 && !response["x-error-code"]
      end

      def exchange(verb, uri, timeout, &)
        request = verb.new(uri.request_uri, HEADERS)
        authorize(request) if origin(uri) == server
        connection(uri, timeout).start { _1.request(request, &) }
      rescue *FAILURES => e
        # The message may quote the server, which knows the token.
        give_up(uri, @token ? e.message.b.gsub(@token, "[token]") : e.message)
      end

      def authorize(request)
        request["authorization"] = "Bearer #{@token}" if @token
        request.basic_auth(*login(@endpoint)) if @endpoint.user
      end

      def connection(uri, timeout)
        proxy = Settings.proxy(uri)
        through = proxy ? [proxy.hostname, proxy.port, *(login(proxy) if proxy.user)] : [nil]
        http = Net::HTTP.new(uri.hostname, uri.port, *through)
        http.use_ssl = uri.scheme == "https"
        http.open_timeout = http.read_timeout = http.write_timeout = timeout
        # A retry would send the start of a file again, after the part that was already written.
        http.max_retries = 0
        http
      end

      def login(uri)
        [uri.user, uri.password.to_s].map { URI.decode_www_form_component(_1.gsub("+", "%2B")) }
      end

      def redirected(uri, location)
        target = uri.merge(location) if location
        allowed = [uri.scheme, "https"].include?(target&.scheme) && !target.host.to_s.empty?
        allowed ? target : give_up(uri, "a redirect to no address, or to a less secure one")
      rescue URI::Error
        give_up(uri, "a redirect to an invalid address")
      end

      def origin(uri)
        "#{uri.scheme}://#{uri.host.downcase}#{":#{uri.port}" unless uri.port == uri.default_port}"
      end

      def give_up(uri, reason)
        reason = reason.dup.force_encoding("UTF-8").scrub[0, 300]
        raise UnavailableError, "Cannot fetch #{@subject} from #{origin(uri)}: #{reason}. " \
                                "Check the network, or fetch the model ahead of time with " \
                                "`tensorflow-ruby fetch #{@subject}`", cause: nil
      end
    end
  end
end
