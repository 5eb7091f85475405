# frozen_string_literal: true

require "open3"
require "rbconfig"
require_relative "search"

module TensorFlow
  # Tries the library in another process, so that even a damaged file ends in a report.
  class Doctor
    PROBE = <<~'RUBY'
      begin
        require "tensorflow"
        Tf.matmul([[1.0]], [[1.0]])
        puts "Library:  #{Tf.library_path}", "Version:  #{Tf.library_version}", "Devices:  #{Tf.devices.join(", ")}"
      rescue LoadError => e
        abort "The extension is not built (#{e.message}). Run `gem pristine tensorflow`, or bin/setup in a clone."
      rescue TensorFlow::Error => e
        abort e.message
      end
    RUBY

    def initialize
      load_path = $LOAD_PATH.map { |folder| "-I#{folder}" }
      @output, @status = Open3.capture2e(RbConfig.ruby, *load_path, "-e", PROBE)
    end

    def healthy? = @status.success?

    def report
      lite = LibrarySearch.lite_file || "not found; for .tflite models, run `tensorflow-ruby install`"
      ["Gem:      tensorflow #{VERSION}", "Ruby:     #{RUBY_VERSION} (#{RUBY_PLATFORM})", "LiteRT:   #{lite}", findings]
        .join("\n")
    end

    private

    def findings
      return "#{@output}TensorFlow works." if healthy?
      return @output unless @status.signaled?

      "Loading #{LibrarySearch.files.first || "the library"} crashed (#{@status}), so the file is probably damaged.\n" \
        "Run `tensorflow-ruby install --force`."
    end
  end
  private_constant :Doctor
end
