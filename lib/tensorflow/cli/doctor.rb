# frozen_string_literal: true

require "open3"
require "rbconfig"
require_relative "../library/search"

module TensorFlow
  module CLI
    # Tries the library in another process, so that even a damaged file ends in a report.
    class Doctor
      # The probe's exit status for a library that is built for a GPU and has found none.
      NO_GPU = 3
      # At these settings TensorFlow logs each CUDA library that it cannot open.
      VERBOSE = {"TF_CPP_MIN_LOG_LEVEL" => "0", "TF_CPP_VMODULE" => "dso_loader=1"}.freeze
      # A line of that log about GPUs, and its message.
      GPU_LOG_LINE = /^[IWE]\d{4} .*?\] (.*(?:cuda|gpu|dynamic library).*)/i
      NO_LITE = "not found; for .tflite models, run `tensorflow-ruby install`"
      PROBE = <<~'RUBY'
        begin
          require "tensorflow"
          Tf.exp(0.0) # unlike small arithmetic, this runs a kernel
          puts "Library:  #{Tf.library_path}"
          puts "Version:  #{Tf.library_version}"
          puts "Devices:  #{Tf.devices.join(", ")}"
          native = Tf.const_get(:Native)
          within, between = native.pool_sizes(0)
          puts "Threads:  #{within} within ops, #{between} between ops " \
               "(usable cores: #{native.usable_cores})"
          built_for_gpu = native.kernel_devices("MatMul").include?("GPU")
          exit Integer(ARGV.first) if built_for_gpu && Tf.devices.grep(/:GPU:/).empty?
        rescue LoadError => e
          abort "The extension is not built (#{e.message}). " \
                "Run `gem pristine tensorflow`, or bin/setup in a clone."
        rescue TensorFlow::Error => e
          abort e.message
        end
      RUBY

      def initialize
        @output, @status = probe
      end

      def healthy? = @status.success?

      # Whether it computes, if only on the CPU.
      def usable? = healthy? || @status.exitstatus == NO_GPU

      def report
        [
          "Gem:      tensorflow #{VERSION}",
          "Ruby:     #{RUBY_VERSION} (#{RUBY_PLATFORM})",
          "LiteRT:   #{Library::Search.lite_file || NO_LITE}",
          findings
        ].join("\n")
      end

      private

      def probe(environment = {})
        load_path = $LOAD_PATH.map { |folder| "-I#{folder}" }
        Open3.capture2e(environment, RbConfig.ruby, *load_path, "-e", PROBE, NO_GPU.to_s)
      end

      def missing_gpu
        log, = probe(VERBOSE)
        reasons = log.scrub.scan(GPU_LOG_LINE).flatten.uniq.grep_v(/\ASuccessfully/)
        [
          "This library is built for CUDA and found no GPU, so it computes on the CPU. " \
          "TensorFlow says:",
          *reasons.map { |reason| "  #{reason}" },
          "It needs NVIDIA's driver (libcuda.so.1), CUDA 12 and cuDNN 9, " \
          "and a GPU that CUDA_VISIBLE_DEVICES allows."
        ].join("\n")
      end

      def findings
        return "#{@output}TensorFlow works." if healthy?
        return @output + missing_gpu if usable?
        return @output unless @status.signaled?

        library = Library::Search.files.first || "the library"
        "Loading #{library} crashed (#{@status}), so the file is probably damaged.\n" \
          "Run `tensorflow-ruby install --force`."
      end
    end
  end
end
