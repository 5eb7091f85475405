# frozen_string_literal: true

require_relative "settings"

module TensorFlow
  module Dispatch
    # Loads the library at first use, and makes a context in each process that needs one.
    module Runtime
      SERVING_ONLY = "This call needs TensorFlow, and this install has only LiteRT. " \
                     "`tensorflow-ruby install` adds it."

      @preferred = []
      @settings = Settings.new
      @on_start = []

      class << self
        # Libraries to try before the usual search.
        attr_accessor :preferred

        # 0 leaves it to `Native.pool_sizes`.
        def threads = @settings.threads

        def pool_size = @settings.pool_size
        def onednn? = @settings.onednn?
        def thread_count(threads) = Settings.thread_count(threads)

        def configure(threads, onednn, log_level)
          Concurrency::Exclusive.set_up do
            too_late!("Tf.configure") if Native.library_path
            @settings.update(threads, onednn, log_level)
          end
          nil
        end

        # A context lists its devices once, so the plug-in must come first.
        def load_device_plugin(path)
          Concurrency::Exclusive.set_up do
            too_late!("Tf.load_device_plugin") if Native.started?
            with_library { Native.load_device_plugin(path) }
          end
          nil
        end

        def start = Concurrency::Exclusive.set_up { start_context unless Native.started? }

        # Runs the block after each new context, which includes the first use in a forked child.
        def on_start(&block) = @on_start << block

        private

        def start_context
          Native.starting = true
          with_library { Native.start_context(threads) }
          @on_start.each(&:call)
        ensure
          Native.starting = false
        end

        def too_late!(what)
          raise FailedPreconditionError, "#{what} must come before TensorFlow's first use"
        end

        def with_library
          @settings.in_environment do
            load_library unless Native.library_path
            yield
          end
        end

        def load_library
          Loading.library(File.expand_path("../library/search", __dir__))
          failures = []
          Library::Search.candidates(@preferred).each do |candidate|
            failure = try_library(candidate)
            return nil unless failure

            failures << "#{candidate}: #{failure.delete_prefix("#{candidate}: ")}"
          end
          raise LibraryError, not_found_message(failures)
        end

        # Gives why it could not be opened, or nil if it loaded. One that opens but is unusable ends
        # the search, since it cannot be unloaded.
        def try_library(path)
          Native.load_library(path)
        rescue LibraryError => e
          raise LibraryError, "Cannot use #{path}: #{e.message}.\n#{remedy(e.message)}", cause: nil
        end

        def not_found_message(failures)
          [*(SERVING_ONLY if Library::Search.serving_only?),
           "No usable TensorFlow library was found. Looked in:",
           *Library::Search.folders.map { |folder| "  #{folder}" },
           "and tried:",
           *failures.map { |failure| "  #{failure}" },
           remedy].join("\n")
        end

        def remedy(problem = "")
          if problem.include?("AVX")
            "Move to a machine or VM with AVX, then run `tensorflow-ruby doctor`."
          else
            "Run `tensorflow-ruby install`, or set TENSORFLOW_DIR to a folder that holds " \
              "#{Library::Search::NAMES.first}."
          end
        end
      end
    end
  end
end
