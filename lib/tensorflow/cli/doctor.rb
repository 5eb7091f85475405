# frozen_string_literal: true

require "open3"
require "rbconfig"
require_relative "../library/search"
require_relative "missing_gpu"

module TensorFlow
  module CLI
    # Tries each library in another process, so that even a damaged file ends in a report.
    class Doctor
      # The probe's exit status for a library that is built for a GPU and has found none.
      NO_GPU = 3
      # At these settings TensorFlow logs each CUDA library that it cannot open.
      VERBOSE = {"TF_CPP_MIN_LOG_LEVEL" => "0", "TF_CPP_VMODULE" => "dso_loader=1"}.freeze
      NO_LITE = "not found; for .tflite models, run `tensorflow-ruby install --lite`"
      SERVING_ONLY = "This is a serving-only install, which runs .tflite models. " \
                     "For anything else, run `tensorflow-ruby install`."
      LITE_MODEL = File.expand_path("probe.tflite", __dir__)
      # Each probe runs inside this.
      FRAME = <<~'RUBY'
        begin
          require "tensorflow"
          %<probe>s
        rescue LoadError => e
          abort "The extension is not built (#{e.message}). " \
                "Run `gem pristine tensorflow`, or bin/setup in a clone."
        rescue TensorFlow::Error => e
          abort e.message
        end
      RUBY
      LITE_PROBE = <<~'RUBY'
        library, model = ARGV
        failure = Tf.const_get(:Native).load_lite(library)
        abort failure if failure
        sum = Tf.load_model(model).predict(z: [[1, 1, 1, 1]], a: [[1]])[:sum].value
        abort "A test model gave #{sum}, not [[11.0]]." unless sum == [[11.0]]
      RUBY
      LITE_GPU_PROBE = <<~'RUBY'
        Tf::Lite # This loads the part.
        puts Tf.const_get(:Serving)::LiteGpu.problem || "Lite models can use `device: :gpu`."
      RUBY
      PROBE = <<~'RUBY'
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
      RUBY

      def initialize
        @output, @status = probe(PROBE, NO_GPU.to_s)
      end

      def healthy? = (@status.success? || serving_only?) && lite_problem.nil?

      # Whether TensorFlow computes, if only on the CPU.
      def usable? = @status.success? || @status.exitstatus == NO_GPU

      def report
        [
          "Gem:      tensorflow #{VERSION}",
          "Ruby:     #{RUBY_VERSION} (#{RUBY_PLATFORM})",
          "LiteRT:   #{Library::Search.lite_file || NO_LITE}",
          serving_only? ? SERVING_ONLY : findings.chomp,
          *lite_findings,
          *lite_gpu_findings
        ].join("\n")
      end

      private

      def serving_only? = !usable? && Library::Search.serving_only?

      def probe(script, *arguments, environment: {})
        load_path = $LOAD_PATH.map { |folder| "-I#{folder}" }
        framed = format(FRAME, probe: script)
        Open3.capture2e(environment, RbConfig.ruby, *load_path, "-e", framed, *arguments)
      end

      def findings
        return "#{@output}TensorFlow works." if @status.success?
        return @output + missing_gpu if usable?
        return "#{@output}#{MissingGpu.new(@output).failure_advice}" unless @status.signaled?

        crash(Library::Search.files.first || "the library", @status, "install --force")
      end

      def missing_gpu
        log, = probe(PROBE, NO_GPU.to_s, environment: VERBOSE)
        MissingGpu.new(log).to_s
      end

      def lite_findings = lite_problem || ("LiteRT works." if Library::Search.lite_file)

      # Most machines have no GPU, so this is never a problem.
      def lite_gpu_findings
        return if lite_problem || !Library::Search.lite_file

        output, status = probe(LITE_GPU_PROBE)
        "Lite GPU: #{status.success? ? output.chomp : "its driver crashed (#{status})"}"
      end

      # A LiteRT that is absent is no problem, since only Lite models need it.
      def lite_problem
        file = Library::Search.lite_file or return
        output, status = (@lite_result ||= probe(LITE_PROBE, file, LITE_MODEL))
        return if status.success?

        has_accelerator = File.file?(File.join(File.dirname(file), Library::Search::LITE_GPU_NAME))
        cure = "install --lite#{" --gpu" if has_accelerator} --force"
        return crash(file, status, cure) if status.signaled?

        "LiteRT does not work. #{output.chomp}\n" \
          "To replace a damaged copy, run `tensorflow-ruby #{cure}`."
      end

      def crash(library, status, cure)
        "Loading #{library} crashed (#{status}), so the file is probably damaged.\n" \
          "Run `tensorflow-ruby #{cure}`."
      end
    end
  end
end
