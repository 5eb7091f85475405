# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Loads the library at first use, and makes a context in each process that needs one.
    module Runtime
      LOG_LEVELS = %i[info warning error fatal].freeze
      MAX_THREADS = 1024
      ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
      # Read by TensorFlow as it starts. The user's own values win, and the environment is put back afterwards.
      DEFAULT_ENVIRONMENT = {
        # Each context gets its own threads, so a forked child can work.
        "TF_OVERRIDE_GLOBAL_THREADPOOL" => "1",
        # oneDNN aborts on more bad input, logs lines that cannot be silenced and holds on to freed memory.
        ONEDNN => "0",
        # Whatever it would log as an error reaches Ruby as an exception too.
        "TF_CPP_MIN_LOG_LEVEL" => "3"
      }.freeze

      @preferred = []
      @threads = 0
      @environment = {}
      @on_start = []

      class << self
        attr_accessor :preferred
        # 0 means one for each core.
        attr_reader :threads

        def configure(threads, onednn, log_level)
          before_first_use("Tf.configure", -> { Native.library_path }) do
            settings = {ONEDNN => onednn_flag(onednn), "TF_CPP_MIN_LOG_LEVEL" => log_flag(log_level)}
            @threads = thread_count(threads) if threads
            @environment.merge!(settings.compact)
          end
        end

        # A context lists its devices once, so the plug-in must come first.
        def load_device_plugin(path)
          before_first_use("Tf.load_device_plugin", -> { Native.started? }) do
            with_library { Native.load_device_plugin(path) }
          end
        end

        def start = Concurrency::Exclusive.set_up { start_context unless Native.started? }

        # Runs the block after each new context, which includes the first use in a forked child.
        def on_start(&block) = @on_start << block

        def thread_count(threads)
          return threads if threads.is_a?(Integer) && threads.between?(1, MAX_THREADS)

          raise InvalidArgumentError, "threads: must be an Integer from 1 to #{MAX_THREADS}, got #{threads.inspect}"
        end

        private

        def start_context
          Native.starting = true
          with_library { Native.start_context(@threads) }
          @on_start.each(&:call)
        ensure
          Native.starting = false
        end

        def before_first_use(caller, too_late)
          Concurrency::Exclusive.set_up do
            raise FailedPreconditionError, "#{caller} must come before TensorFlow's first use" if too_late.call

            yield
          end
          nil
        end

        def onednn_flag(onednn)
          {nil => nil, true => "1", false => "0"}.fetch(onednn) do
            raise InvalidArgumentError, "onednn: must be true or false, got #{onednn.inspect}"
          end
        end

        def log_flag(level)
          return if level.nil?

          index = LOG_LEVELS.each_index.find { |at| level.eql?(at) || LOG_LEVELS[at].name.casecmp?(level.to_s) }
          return index.to_s if index

          raise InvalidArgumentError, "log_level: must be one of #{LOG_LEVELS} or 0 to 3, got #{level.inspect}"
        end

        def with_library
          settings = DEFAULT_ENVIRONMENT.reject { |name, _| ENV.key?(name) }.merge(@environment)
          settings[ONEDNN] = "0" if !Native.library_path && onednn_would_hang?(settings)
          saved = settings.to_h { |name, _| [name, ENV.fetch(name, nil)] }
          ENV.update(settings)
          load_library unless Native.library_path
          yield
        ensure
          saved&.each { |name, value| ENV[name] = value }
        end

        # With a pool of one thread, oneDNN's convolutions can hang beyond any interrupt, in Python too.
        def onednn_would_hang?(settings)
          return false if %w[0 false].include?(settings.fetch(ONEDNN) { ENV.fetch(ONEDNN) }.downcase)

          Loading.library("etc")
          pool = @threads.nonzero? || ENV["TF_NUM_INTRAOP_THREADS"].to_i.nonzero? || Etc.nprocessors
          warn "tensorflow: oneDNN stays off, because it can hang with only one thread" if pool == 1
          pool == 1
        end

        def load_library
          tried = []
          Library::Search.candidates(@preferred).each do |candidate|
            reason = Native.load_library(candidate) or return nil
            tried << "#{candidate}: #{reason.delete_prefix("#{candidate}: ")}"
          rescue LibraryError => e
            raise LibraryError, "Cannot use #{candidate}: #{e.message}.\n#{remedy(e.message)}", cause: nil
          end
          raise LibraryError, ["No usable TensorFlow library was found. Looked in:",
                               *Library::Search.folders.map { "  #{_1}" },
                               "and tried:", *tried.map { "  #{_1}" }, remedy].join("\n")
        end

        def remedy(problem = "")
          return "Move to a machine or VM with AVX, then run `tensorflow-ruby doctor`." if problem.include?("AVX")

          "Run `tensorflow-ruby install`, or set TENSORFLOW_DIR to a folder that holds #{Library::Search::NAMES.first}."
        end
      end
    end
  end
end
