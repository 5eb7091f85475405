# frozen_string_literal: true

require "optparse"
require_relative "version"
require_relative "cli/doctor"
require_relative "library/installer"

module TensorFlow
  # The `tensorflow-ruby` command.
  module CLI
    LIBRARIES = "TensorFlow #{Library::Package::VERSION} " \
                "and LiteRT #{Library::Package::LITE_VERSION}".freeze
    USAGE = <<~TEXT.freeze
      Usage: tensorflow-ruby COMMAND

        install         Fetch #{LIBRARIES}, and store them with the gem
          --lite          only LiteRT, to serve .tflite models
          --gpu           the CUDA build and its libraries; with --lite, LiteRT's GPU accelerator
          --dir DIR       store them under DIR instead
          --force         replace the stored copies
          --if-missing    fetch only what is not found
        doctor          Report what was found, and what to do
        inspect MODEL   Print a model's signatures, and a Ruby call to paste
          --tags A,B      the graph of a SavedModel to load
        convert MODEL OUT  Write a SavedModel or a Keras file as a .tflite file
          --int8, --float16  store the weights in that form
          --signature NAME   the one to convert, if not the default
          --tags A,B         the graph of a SavedModel to convert
          --no-check         do not compare the result with the original
        fetch NAME      Download a pretrained model, or its newer commit, and print its folder
          --revision R       a branch, tag or commit, if not main
        worker          Run a worker of a cluster until TERM
          --trusted-network  required: a worker obeys whoever reaches its port
          --workers A,B      each worker's HOST:PORT; without it, TF_CONFIG describes the cluster
          --task N           which of them this is, from 0
          --threads N
        version         Print the gem's version
    TEXT

    class << self
      # Returns whether the command succeeded.
      def run(arguments)
        case arguments
        in ["install", *options] then install(**install_options(options))
        in ["doctor"] then doctor
        in ["worker", *words] then worker(words)
        in ["inspect", *words] then inspect_model(words)
        in ["convert", *words] then convert(words)
        in ["fetch", *words] then fetch(words)
        in ["version" | "--version"] then say(VERSION)
        in [] | ["help" | "--help" | "-h"] then say(USAGE)
        else complain("Unknown command: #{arguments.join(" ")}\n\n#{USAGE}")
        end
      rescue Error, OptionParser::ParseError => e
        complain(e.message)
      end

      private

      def install_options(arguments)
        options = {}
        parser = OptionParser.new("Usage: tensorflow-ruby install [options]")
        ["--lite", "--gpu", "--dir DIR", "--force", "--if-missing"].each { parser.on(_1) }
        rest = parser.parse(arguments, into: options)
        raise OptionParser::NeedlessArgument, rest.first if rest.any?

        options.transform_keys("if-missing": :if_missing)
      end

      def install(dir: Library::Search::HOME, force: false, **choices)
        to_install(**choices).each do |contents|
          folder = Library::Installer.new(contents, dir).install(force:)
          say("#{contents.title} is in #{folder}")
        end
        true
      end

      def to_install(lite: false, gpu: false, if_missing: false)
        accelerator = gpu || !lite
        skip_tensorflow = lite || (if_missing && !gpu && Doctor.new.usable?)
        skip_lite = if_missing && Library::Search.lite_found?(accelerator:)
        [(Library::Contents.tensorflow(gpu:) unless skip_tensorflow),
         (Library::Contents.lite(accelerator:) unless skip_lite)].compact
      end

      def inspect_model(words)
        options = {}
        parser = OptionParser.new
        parser.on("--tags A,B", Array)
        paths = parser.parse(words, into: options)
        return complain("Usage: tensorflow-ruby inspect MODEL [--tags A,B]") unless paths.size == 1

        require "tensorflow"
        require_relative "cli/model_report"
        say(ModelReport.new(TensorFlow.load_model(paths.first, **options), paths.first, options))
      end

      def convert(words)
        require "tensorflow"
        require_relative "cli/convert_command"
        say(ConvertCommand.run(words))
      end

      def fetch(words)
        require_relative "cli/fetch_command"
        say(FetchCommand.run(words))
      end

      def worker(words)
        require "tensorflow"
        require_relative "cli/worker_command"
        WorkerCommand.run(words)
      end

      def doctor
        doctor = Doctor.new
        say(doctor.report)
        doctor.healthy?
      end

      # These two return whether the command succeeded.
      def say(text)
        puts text
        true
      end

      def complain(text)
        warn text
        false
      end
    end
  end
  private_constant :CLI
end
