# frozen_string_literal: true

require_relative "client"
require_relative "remote_file"

module TensorFlow
  module Hub
    # One model on the server: what it says of a file, and what its refusals mean.
    class Repository
      attr_reader :name

      def initialize(name)
        @name = name
        @client = Client.new(name)
      end

      # Its commit is the one that the revision stands for now.
      def config(revision)
        file("config.json", revision) or
          raise NotFoundError, "#{@client.server} has no config.json for #{@name} at " \
                               "#{revision}. Check the spelling of the name and the revision"
      end

      # nil if there is no such file.
      def file(file, revision)
        # The redirect to a large file's storage already describes the file.
        response = @client.head(path(file, revision)) { _1["x-linked-etag"] && _1["x-repo-commit"] }
        return if no_such_file?(response)

        redirect = response.is_a?(Net::HTTPRedirection)
        refuse(response, file, revision) unless redirect || response.code == "200"
        size = response["x-linked-size"] || (plain_size(response) unless redirect)
        RemoteFile.new(self, file, commit: commit_in(response, revision),
                                   digest: digest_in(response, file), size: size&.to_i)
      end

      # Yields the file piece by piece, with its size if the server gives one.
      def read(file, commit)
        @client.get(path(file, commit)) do |response|
          refuse(response, file, commit) unless response.code == "200"
          size = plain_size(response)
          response.decode_content = true # A proxy may compress although it was asked not to.
          response.read_body { yield _1, size }
        end
      end

      private

      def path(file, revision)
        "/#{@name}/resolve/#{[revision, *file.split("/")].map { escape(_1) }.join("/")}"
      end

      def escape(text) = text.b.gsub(/[^\w.~-]/) { format("%%%02X", _1.ord) }

      # The length of a compressed body is not the file's.
      def plain_size(response)
        response["content-length"]&.to_i if [nil, "identity"].include?(response["content-encoding"])
      end

      # A mirror may give no error code.
      def no_such_file?(response)
        response.code == "404" && [nil, "EntryNotFound"].include?(response["x-error-code"])
      end

      def commit_in(response, revision)
        commit = response["x-repo-commit"].to_s[Names::COMMIT] or no_hub("names no valid commit")
        if Names::COMMIT.match?(revision) && commit != revision
          no_hub("answers with commit #{commit} when asked for #{revision}")
        end
        commit.encode("UTF-8")
      end

      def digest_in(response, file)
        etag = (response["x-linked-etag"] || response["etag"]).to_s
        etag.delete_prefix("W/").delete('"')[Names::DIGEST]&.encode("UTF-8") or
          no_hub("gives no hash of #{file} as its ETag")
      end

      def no_hub(fault)
        raise UnavailableError, "Cannot fetch #{@name}: #{@client.server} #{fault}. " \
                                "Check HF_ENDPOINT and any proxy"
      end

      def refuse(response, file, revision)
        case [response["x-error-code"], response.code.to_i]
        in ["RevisionNotFound", _] then raise NotFoundError, "#{@name} has no revision #{revision}"
        in ["GatedRepo", _]
          raise PermissionDeniedError, "#{@name} is gated. Accept its terms at " \
                                       "#{@client.server}/#{@name}, and #{token_advice}"
        in ["RepoNotFound", _] | [_, 401] then refuse_model(response)
        in [_, 403]
          raise PermissionDeniedError, "#{@client.server} refuses #{file} of #{@name} (HTTP 403)" \
                                       ". Check the name. If the model is private, #{token_advice}"
        in [_, 429] then refuse_rate(response)
        in [_, status]
          raise UnavailableError, "Cannot fetch #{file} of #{@name}: HTTP #{status} from the server"
        end
      end

      # The hub gives one answer for a model that is private and for one that does not exist.
      def refuse_model(response)
        if response["x-error-message"].to_s.start_with?("Invalid credentials")
          raise UnauthenticatedError, "Cannot fetch #{@name}: #{@client.server} rejects the " \
                                      "token in HF_TOKEN or the token file"
        end

        raise NotFoundError, "#{@client.server} has no public model #{@name}. " \
                             "Check the spelling. If it is private, #{token_advice}"
      end

      def refuse_rate(response)
        seconds = response["ratelimit"].to_s[/\bt=(\d+)/, 1]
        seconds ||= response["retry-after"].to_s[/\A\d+\z/]
        wait = seconds ? "in #{seconds} seconds" : "later"
        advice = ", or set HF_TOKEN for a limit of your own" unless @client.token?
        raise UnavailableError, "Cannot fetch #{@name}: too many requests to #{@client.server} " \
                                "(HTTP 429). Try again #{wait}#{advice}"
      end

      def token_advice
        @client.token? ? "check that your token may read it" : "set HF_TOKEN to your access token"
      end
    end
  end
end
