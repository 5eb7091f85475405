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
          --gpu           the CUDA build (Linux x86-64; needs CUDA 12 and cuDNN 9)
          --dir DIR       store them under DIR instead
          --force         replace the stored copies
          --if-missing    fetch only what is not found
        doctor          Report what was found, and what to do
        inspect MODEL   Print a model's signatures, and a Ruby call to paste
          --tags A,B      the graph of a SavedModel to load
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
        ["--gpu", "--dir DIR", "--force", "--if-missing"].each { |option| parser.on(option) }
        rest = parser.parse(arguments, into: options)
        raise OptionParser::NeedlessArgument, rest.first if rest.any?

        options.transform_keys("if-missing": :if_missing)
      end

      def install(gpu: false, dir: Library::Search::HOME, force: false, if_missing: false)
        flavors = [gpu ? :gpu : :cpu, :lite]
        flavors.delete(:cpu) if if_missing && Doctor.new.usable?
        flavors.delete(:lite) if if_missing && Library::Search.lite_file
        packages = flavors.map { |flavor| Library::Package.find(flavor) }
        packages.each do |package|
          folder = Library::Installer.new(package, dir).install(force:)
          say("#{package.name} #{package.version} is in #{folder}")
        end
        true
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
