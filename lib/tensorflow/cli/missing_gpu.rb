# frozen_string_literal: true

module TensorFlow
  module CLI
    # Why a CUDA build found no GPU, from what it logged as it started.
    class MissingGpu
      # A line of that log about GPUs, and its message.
      LOG_LINE = /^[IWE]\d{4} .*?\] (.*(?:cuda|gpu|dynamic library).*)/i
      DRIVER_LIBRARY = "libcuda.so.1"
      # The first series of NVIDIA's drivers for CUDA 12.
      OLDEST_DRIVER = 525
      # How CUDA says that the driver is older than it needs.
      OLD_DRIVER = /driver version is insufficient|InsufficientDriver/i

      def initialize(log, driver_file: "/proc/driver/nvidia/version")
        @log = log.scrub
        @driver = File.read(driver_file)[/^NVRM version:.*? (\d+\.[\d.]+) /, 1]
      rescue SystemCallError
        @driver = nil
      end

      def to_s
        messages = @log.scan(LOG_LINE).flatten.uniq.grep_v(/\ASuccessfully/)
        [
          "This library is built for CUDA and found no GPU, so it computes on the CPU.",
          *[driver_problem, missing_libraries, hidden_devices].compact,
          "TensorFlow says:",
          *messages.map { |message| "  #{message}" }
        ].join("\n")
      end

      # For a start that failed: CUDA may refuse an old driver only after it has listed a GPU.
      def failure_advice = (old_driver if @log.match?(OLD_DRIVER))

      private

      def old_driver
        "NVIDIA's driver #{"(#{@driver}) " if @driver}is too old for CUDA 12. " \
          "Install version #{OLDEST_DRIVER} or later."
      end

      def not_opened = @log.scan(/Could not load dynamic library '([^']+)'/).flatten.uniq

      def driver_problem
        if not_opened.include?(DRIVER_LIBRARY)
          "NVIDIA's driver (#{DRIVER_LIBRARY}) was not found. Install version #{OLDEST_DRIVER} " \
            "or later, or start the container with `--gpus all`."
        elsif @log.match?(OLD_DRIVER) || (@driver && @driver.to_i < OLDEST_DRIVER)
          old_driver
        elsif @log.include?("CUDA_ERROR_NO_DEVICE")
          "NVIDIA's driver offers this process no GPU. `nvidia-smi` lists the ones that it has."
        end
      end

      def missing_libraries
        names = not_opened - [DRIVER_LIBRARY]
        return if names.empty?

        "These CUDA libraries could not be loaded: #{names.join(", ")}. " \
          "Run `tensorflow-ruby install --gpu`, with --force if they are there but damaged."
      end

      def hidden_devices
        allowed = ENV.fetch("CUDA_VISIBLE_DEVICES", nil) or return
        hides_all = allowed.strip.empty? || allowed.strip.start_with?("-")
        effect = hides_all ? "hides every GPU" : "hides each GPU that it does not name"
        "CUDA_VISIBLE_DEVICES is #{allowed.inspect}, which #{effect}. Unset it to allow them all."
      end
    end
  end
end
