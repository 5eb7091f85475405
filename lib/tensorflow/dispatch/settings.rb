# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # What `Tf.configure` was given. TensorFlow reads most of it from the environment as it starts.
    class Settings
      LOG_LEVELS = %i[info warning error fatal].freeze
      MAX_THREADS = 1024
      ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
      LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
      DEFAULT_ENVIRONMENT = {
        # Each context gets its own threads, so a forked child can work.
        "TF_OVERRIDE_GLOBAL_THREADPOOL" => "1",
        # oneDNN aborts on more bad input, logs lines that cannot be silenced and holds on to freed
        # memory.
        ONEDNN => "0",
        # Whatever it would log as an error reaches Ruby as an exception too.
        LOG_LEVEL => "3"
      }.freeze

      def self.thread_count(threads)
        return threads if threads.is_a?(Integer) && threads.between?(1, MAX_THREADS)

        raise InvalidArgumentError,
              "threads: must be an Integer from 1 to #{MAX_THREADS}, got #{threads.inspect}"
      end

      # 0 leaves it to `Native.pool_sizes`.
      attr_reader :threads

      def initialize
        @threads = 0
        @configured = {}
        @onednn = false
      end

      # Whether the library started with oneDNN.
      def onednn? = @onednn

      # nil leaves a setting as it is. If one is refused, none changes.
      def update(threads, onednn, log_level)
        flags = {ONEDNN => onednn_flag(onednn), LOG_LEVEL => log_flag(log_level)}
        @threads = Settings.thread_count(threads) if threads
        @configured.merge!(flags.compact)
        # Ops on the host run before the library has started, so they are told at once.
        Native.host_threads = @threads
      end

      # Runs the block with the settings in ENV, and puts ENV back afterwards. What was configured
      # wins over the user's environment, and that over the defaults.
      def in_environment
        values = DEFAULT_ENVIRONMENT.reject { |name, _| ENV.key?(name) }.merge(@configured)
        if !Native.library_path && onednn_would_hang?(values)
          warn "tensorflow: oneDNN stays off, because it can hang with only one thread"
          values[ONEDNN] = "0"
        end
        @onednn = asks_for_onednn?(values) unless Native.library_path
        saved = values.to_h { |name, _| [name, ENV.fetch(name, nil)] }
        ENV.update(values)
        yield
      ensure
        saved&.each { |name, value| ENV[name] = value }
      end

      def pool_size = Native.pool_sizes(@threads).first

      private

      def onednn_flag(onednn)
        {nil => nil, true => "1", false => "0"}.fetch(onednn) do
          raise InvalidArgumentError, "onednn: must be true or false, got #{onednn.inspect}"
        end
      end

      def log_flag(level)
        return if level.nil?
        return level.to_s if level.is_a?(Integer) && level.between?(0, LOG_LEVELS.size - 1)

        index = LOG_LEVELS.index { |known| known.name.casecmp?(level.to_s) }
        return index.to_s if index

        raise InvalidArgumentError,
              "log_level: must be one of #{LOG_LEVELS} or 0 to 3, got #{level.inspect}"
      end

      # With a pool of one thread, oneDNN's convolutions can hang beyond any interrupt, in Python
      # too.
      def onednn_would_hang?(values) = asks_for_onednn?(values) && pool_size == 1

      def asks_for_onednn?(values)
        flag = values.fetch(ONEDNN) { ENV.fetch(ONEDNN) }
        !%w[0 false].include?(flag.downcase)
      end
    end
  end
end
