# frozen_string_literal: true

require_relative "concurrency"
require_relative "errors"
require_relative "hub/cache"
require_relative "hub/download"
require_relative "hub/names"
require_relative "hub/settings"

module TensorFlow
  # Fetches models from the Hugging Face hub into its cache. It needs no TensorFlow.
  module Hub
    class << self
      # The folder that holds the model's files, all of one commit. If the cache has them, the
      # server is not asked. The block gets config.json before any weights are fetched.
      def folder(name, revision: nil, &check)
        cache = Cache.new(Names.model(name))
        revision = Names.revision(revision)
        cached = cache.find(revision)
        return use(cached, &check) if cached&.whole?
        return offline(cache, revision, &check) if Settings.offline?
        return complete(cache, cached, &check) if cached&.usable?

        Download.new(cache, revision).run(&check)
      end

      # Like `folder`, but looks for a newer commit, and replaces cached files that are damaged.
      def update(name, revision: nil)
        return folder(name, revision:) if Settings.offline?

        Download.new(Cache.new(Names.model(name)), Names.revision(revision), recheck: true).run
      end

      private

      # Asks for the copy's own commit, since its branch may have moved on to other weights.
      def complete(cache, cached, &)
        Download.new(cache, cached.commit).run(&)
      rescue UnavailableError, UnauthenticatedError, PermissionDeniedError, NotFoundError
        use(cached, &)
      end

      def offline(cache, revision, &)
        cached = cache.find(revision)
        return use(cached, &) if cached&.usable?

        lack = cached ? "lacks #{cached.missing.first} of" : "does not have"
        raise NotFoundError, "The hub is off (#{Settings.offline_variable} is set), and the " \
                             "cache in #{cache.root} #{lack} #{cache.name} at #{revision}. " \
                             "Run `tensorflow-ruby fetch #{cache.name} --revision #{revision}` " \
                             "where there is a network"
      end

      # Python fetches only the files that it needs, so its copy may lack one that matters here.
      def use(snapshot)
        yield snapshot.config if block_given?
        unless snapshot.whole?
          warn "tensorflow: using #{snapshot.folder} without #{snapshot.unknown.join(", ")}. " \
               "If the model has any of these, its results may differ. " \
               "`tensorflow-ruby fetch` completes the copy."
        end
        snapshot.folder
      end
    end
  end
  private_constant :Hub
end
