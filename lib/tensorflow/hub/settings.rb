# frozen_string_literal: true

require "uri"
require_relative "disk"

module TensorFlow
  module Hub
    # The environment variables that Python's huggingface_hub reads, with its defaults.
    module Settings
      class << self
        def cache = path("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE") || File.join(home, "hub")
        def offline_variable = %w[HF_HUB_OFFLINE TRANSFORMERS_OFFLINE].find { text(_1) }
        def offline? = offline_variable ? on?(offline_variable) : false
        def progress? = !on?("HF_HUB_DISABLE_PROGRESS_BARS")
        def lookup_timeout = seconds("HF_HUB_ETAG_TIMEOUT")
        def download_timeout = seconds("HF_HUB_DOWNLOAD_TIMEOUT")

        def endpoint
          address((text("HF_ENDPOINT") || "https://huggingface.co").sub(%r{/+\z}, "")) or
            raise InvalidArgumentError, "HF_ENDPOINT must be an http:// or https:// address"
        end

        def token
          return if on?("HF_HUB_DISABLE_IMPLICIT_TOKEN")

          token = (text("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN") || stored_token).b.strip
          return if token.empty?
          return token if token.match?(/\A[!-~]+\z/)

          raise InvalidArgumentError, "The token in HF_TOKEN or the token file must be one word"
        end

        # URI's own `find_proxy` knows neither ALL_PROXY nor NO_PROXY=*.
        def proxy(uri)
          names = ["#{uri.scheme}_proxy", "all_proxy"].flat_map { [_1, _1.upcase] }
          # Under CGI, a visitor's header sets this one.
          names.delete("HTTP_PROXY") if ENV.key?("REQUEST_METHOD")
          name = names.find { text(_1) }
          return if name.nil? || direct?(uri)

          proxy = address(text(name).include?("://") ? text(name) : "http://#{text(name)}")
          return proxy if proxy&.scheme == "http"

          raise InvalidArgumentError, "#{name} must be an http:// address"
        end

        private

        def text(*names) = ENV.values_at(*names).find { _1 && !_1.empty? }
        def on?(name) = %w[1 ON YES TRUE].include?(text(name)&.upcase)

        def home
          path("HF_HOME") || File.join(path("XDG_CACHE_HOME") || expand("~/.cache"), "huggingface")
        end

        def path(*names) = text(*names)&.then { expand(_1) }

        def expand(path)
          File.expand_path(path.gsub(/\$\w+|\$\{\w+\}/) { ENV.fetch(_1.delete("${}"), _1) })
        rescue ArgumentError => e
          raise FailedPreconditionError, "Cannot find #{path} (#{e.message}). Set HF_HOME"
        end

        def stored_token
          file = path("HF_TOKEN_PATH") || File.join(home, "token")
          File.file?(file) ? Disk.reading(file) { File.binread(file) } : ""
        end

        def seconds(name)
          seconds = Integer(text(name) || "0", 10, exception: false)
          return seconds.zero? ? 10 : seconds if seconds&.between?(0, 2**31)

          raise InvalidArgumentError, "#{name} must be a whole number of seconds"
        end

        # URI's error would show a password in the address.
        def address(text)
          uri = URI.parse(text)
          uri if uri.is_a?(URI::HTTP) && !uri.host.to_s.empty?
        rescue URI::Error
          nil
        end

        def direct?(uri)
          hosts = text("no_proxy", "NO_PROXY").to_s.downcase.split(/[,\s]+/)
          own = [".#{uri.hostname.downcase}", ".#{uri.host.downcase}:#{uri.port}"]
          hosts.any? do |host|
            host == "*" || own.any? { _1.end_with?(".#{host.delete_prefix(".")}") }
          end
        end
      end
    end
  end
end
