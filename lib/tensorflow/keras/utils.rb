# frozen_string_literal: true

require "digest/md5"
require "digest/sha2"
require_relative "utils/arguments"
require_relative "utils/confusion_matrix"
require_relative "utils/directory_dataset"
require_relative "utils/folder"
require_relative "utils/labelled_files"
require_relative "utils/photo_files"
require_relative "utils/photos"
require_relative "utils/sequences"
require_relative "utils/splitting"
require_relative "utils/stored_elements"
require_relative "utils/text_files"
require_relative "utils/texts"

module TensorFlow
  module Keras
    # Python's keras.utils.
    module Utils
      DIGESTS = {32 => Digest::MD5, 64 => Digest::SHA256}.freeze
      TIMEOUT_SECONDS = 60
      REQUEST = {
        "Accept-Encoding" => "identity",
        open_timeout: TIMEOUT_SECONDS, read_timeout: TIMEOUT_SECONDS
      }.freeze
      private_constant :DIGESTS, :TIMEOUT_SECONDS, :REQUEST

      class << self
        # Downloads a file once, into ~/.keras/datasets by default, and returns its path.
        # `file_hash:` is its SHA-256 or MD5; a cached file that does not match is fetched again.
        def get_file(fname = nil, given_origin = nil, origin: given_origin, file_hash: nil,
                     cache_subdir: "datasets", cache_dir: nil)
          %w[open-uri net/http openssl].each { |feature| Loading.library(feature) }
          uri = web_address(origin)
          home = Files::Paths.full(cache_dir || ENV.fetch("KERAS_HOME", "~/.keras"))
          folder = File.expand_path(cache_subdir, home)
          path = File.join(folder, plain_name(fname || File.basename(uri.path)))
          return path if File.file?(path) && matches?(path, file_hash)

          Files::Atomic.file(path) do |draft|
            download(uri, draft)
            next if matches?(draft, file_hash)

            raise DataLossError, "#{uri} does not have the checksum #{file_hash}"
          end
          path
        end

        # One-hot rows for class numbers. Without `num_classes:`, the largest number is the last
        # class.
        #
        # @example
        #   Tf::Keras::Utils.to_categorical([0, 2]) # => [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]
        def to_categorical(x, num_classes: nil)
          classes = Tf.cast(x, :int32)
          classes = Tf.squeeze(classes, axis: -1) if classes.num_dims > 1 && classes.shape.last == 1
          num_classes ||= classes.max.to_i + 1
          outside = Tf.reduce_any((classes < 0) | (classes >= num_classes)).value
          raise InvalidArgumentError, "the classes must be in 0...#{num_classes}" if outside

          Tf.one_hot(classes, num_classes)
        end

        # Makes first weights, dropout and shuffling repeat.
        def set_random_seed(seed) = Random.set_seed(seed)

        private

        def web_address(origin)
          uri = URI.parse(origin.to_s)
          uri.is_a?(URI::HTTP) && uri.host ? uri : raise(URI::InvalidURIError)
        rescue URI::InvalidURIError
          message = "origin: must be an http or https URL, got #{origin.inspect}"
          raise InvalidArgumentError, message, cause: nil
        end

        def plain_name(name)
          return name.to_s if name.to_s.match?(%r{\A(?!\.\.?\z)[^/\0]+\z})

          raise InvalidArgumentError,
                "#{name.inspect} is no plain file name; choose the folder with cache_dir:"
        end

        def matches?(path, hash)
          return true unless hash

          digest = DIGESTS[hash.size]
          raise InvalidArgumentError, "file_hash: must be a SHA-256 or an MD5 in hex" unless digest

          digest.file(path).hexdigest.casecmp?(hash)
        end

        def download(uri, draft)
          progress = expected = nil
          announce = lambda do |size|
            expected = size
            progress = Training::Progress.new(:auto, size, unit: "byte")
            progress.start("Downloading #{uri}")
          end
          hooks = {content_length_proc: announce, progress_proc: ->(n) { progress.advance(n) }}
          uri.open(**REQUEST, **hooks) { |body| ::IO.copy_stream(body, draft) }
          check_length(File.size(draft), expected)
          progress&.finish
        rescue StandardError => e
          raise unless failed_transfer?(e)

          raise UnavailableError, "Cannot download #{uri}: #{e.message}"
        end

        def check_length(received, expected)
          return if expected.nil? || received == expected

          raise EOFError, "it ended after #{received} of #{expected} bytes"
        end

        # A full disk is not one, and neither is what another thread raises in this one, as a
        # Timeout does.
        def failed_transfer?(error)
          case error
          when Errno::ENOSPC then false
          when SystemCallError, IOError, SocketError, URI::Error, OpenURI::HTTPError,
               OpenSSL::OpenSSLError, Net::OpenTimeout, Net::ReadTimeout, Net::ProtocolError,
               Net::HTTPBadResponse, Net::HTTPHeaderSyntaxError
            true
          else error.instance_of?(RuntimeError) # open-uri has no class for a refused redirection
          end
        end
      end
    end
  end
end
