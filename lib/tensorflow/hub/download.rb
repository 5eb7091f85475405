# frozen_string_literal: true

require_relative "../concurrency/own_thread"
require_relative "repository"
require_relative "snapshot"

module TensorFlow
  module Hub
    # Brings one commit of a model into the cache.
    class Download
      PICKLES = %w[pytorch_model.bin pytorch_model.bin.index.json].freeze

      # With `recheck`, it takes nothing in the cache on trust.
      def initialize(cache, revision, recheck: false)
        @cache = cache
        @revision = revision
        @recheck = recheck
        @repository = Repository.new(cache.name)
        @lookups = {}
      end

      # Returns the snapshot's folder. Some Rubies' Net::HTTP cannot connect in a `trap` handler.
      def run(&) = Concurrency::OwnThread.run { fetch_all(&) }

      private

      # The weights come last, and the revision moves only after them, so a download that stops
      # leaves the earlier commit in use.
      def fetch_all
        config = @repository.config(@revision)
        @snapshot = @cache.snapshot(config.commit)
        @lookups[Snapshot::CONFIG] = config
        fetch(Snapshot::CONFIG)
        yield @snapshot.config if block_given?
        weights = weight_files
        Snapshot::EXTRAS.each { fetch(_1) if exists?(_1) }
        @snapshot.module_configs.each { fetch(_1) if exists?(_1) }
        weights.each { fetch(_1) }
        @cache.remember(@revision, @snapshot.commit)
        @snapshot.folder
      end

      def weight_files
        return [Snapshot::WEIGHTS] if exists?(Snapshot::WEIGHTS)

        refuse_weights unless exists?(Snapshot::INDEX)
        fetch(Snapshot::INDEX)
        @snapshot.shards
      end

      def refuse_weights
        pickle = PICKLES.find { exists?(_1) }
        raise NotFoundError, "#{@cache.name} has no #{Snapshot::WEIGHTS}" unless pickle

        raise UnimplementedError, "#{@cache.name} has its weights only as #{pickle}. Pickles " \
                                  "can run code, and are never read. Use a model or a revision " \
                                  "with #{Snapshot::WEIGHTS}"
      end

      def exists?(file)
        return true if cached?(file)
        return false if !@recheck && @snapshot.absent?(file)
        return true if lookup(file)

        @cache.note_absent(@snapshot, file)
        false
      end

      def fetch(file)
        return if cached?(file)

        remote = lookup(file) or raise NotFoundError, "#{@cache.name} has no #{file}"
        @cache.store(@snapshot, remote)
      end

      def cached?(file) = !@recheck && @snapshot.has?(file)
      def lookup(file) = @lookups[file] ||= @repository.file(file, @snapshot.commit)
    end
  end
end
