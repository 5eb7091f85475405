# frozen_string_literal: true

require "optparse"
require_relative "../version"
require_relative "doctor"
require_relative "installer"

module TensorFlow
  # The `tensorflow-ruby` command.
  module CLI
    USAGE = <<~TEXT.freeze
      Usage: tensorflow-ruby COMMAND

        install         Fetch TensorFlow #{Package::VERSION} and store it with the gem
          --gpu           the CUDA build (Linux x86-64; needs CUDA 12 and cuDNN 9)
          --dir DIR       store it under DIR instead
          --force         replace the stored copy
          --if-missing    do nothing if a usable library is found
        doctor          Report what was found, and what to do
        version         Print the gem's version
    TEXT

    class << self
      # Returns whether the command succeeded.
      def run(arguments)
        case arguments
        in ["install", *options] then install(**install_options(options))
        in ["doctor"] then doctor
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

      def install(gpu: false, dir: LibrarySearch::HOME, force: false, if_missing: false)
        return say("A usable TensorFlow library is already present.") if if_missing && Doctor.new.healthy?

        say("TensorFlow #{Package::VERSION} is in #{Installer.new(Package.find(gpu ? :gpu : :cpu), dir).install(force:)}")
      end

      def doctor
        doctor = Doctor.new
        say(doctor.report) && doctor.healthy?
      end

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
