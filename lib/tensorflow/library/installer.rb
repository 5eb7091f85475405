# frozen_string_literal: true

require "fileutils"
require_relative "contents"

module TensorFlow
  module Library
    # Fetches the Contents of one folder. pip does the fetching, since it already knows the user's
    # mirrors and proxies, and checks hashes.
    class Installer
      PIPS = [%w[python3 -m pip], %w[pip3], %w[pip]].freeze
      PIP_OPTIONS = %w[
        --no-deps --no-compile --no-cache-dir --only-binary=:all: --require-hashes
      ].freeze

      def self.wanted?(build_arguments)
        !chosen?(build_arguments, "--skip-download", "TENSORFLOW_SKIP_DOWNLOAD")
      end

      def self.lite_only?(build_arguments) = chosen?(build_arguments, "--lite", "TENSORFLOW_LITE")

      def self.chosen?(build_arguments, flag, variable)
        return true if build_arguments.include?(flag)

        !["", "0", "false"].include?(ENV.fetch(variable, ""))
      end
      private_class_method :chosen?

      def self.pip
        found = PIPS.find { |pip| system(*pip, "--version", out: File::NULL, err: File::NULL) }
        return found if found

        raise LibraryError,
              "pip is needed to fetch the TensorFlow library; on Debian, install python3-pip. " \
              "To bring your own library, set TENSORFLOW_SKIP_DOWNLOAD=1 and TENSORFLOW_DIR."
      end

      def initialize(contents, home = Search::HOME)
        @contents = contents
        @home = File.expand_path(home)
      end

      def destination = File.join(@home, @contents.folder_name)

      # The folder appears by one rename, so no cut-off or concurrent install leaves a part of it.
      # One that lacks a file is replaced.
      def install(force: false)
        FileUtils.mkdir_p(@home, mode: 0o755)
        File.open(File.join(@home, ".lock"), File::RDWR | File::CREAT, 0o644) do |lock|
          lock.flock(File::LOCK_EX)
          next if @contents.missing_from(destination).empty? && !force

          with_staging { |staging| publish(fetch(staging), staging) }
        end
        destination
      rescue SystemCallError => e
        raise LibraryError,
              "Cannot store the TensorFlow library in #{@home} (#{e.message}). Run this as the " \
              "gem's owner, or pass --dir and set TENSORFLOW_DIR to the folder that it prints."
      end

      private

      def with_staging
        staging = File.join(@home, ".staging")
        FileUtils.rm_rf(staging)
        Dir.mkdir(staging)
        yield staging
      ensure
        FileUtils.rm_rf(staging)
      end

      # Returns the folder that holds the unpacked packages.
      def fetch(staging)
        target = File.join(staging, "package")
        return target if run_pip(staging, target)

        raise LibraryError, "pip could not fetch #{@contents.title}; its output is above. " \
                            "Try again with `#{@contents.command}`."
      end

      def run_pip(staging, target)
        requirements = File.join(staging, "requirements.txt")
        File.write(requirements, @contents.packages.map(&:requirement).join("\n"))
        platforms = @contents.packages.map { |package| ["--platform", package.platform] }.uniq
        # pip unpacks over a gigabyte in TMPDIR, which is often a small RAM disk.
        environment = {"TMPDIR" => staging, "PIP_REQUIRE_VIRTUALENV" => "0", "PIP_USER" => "0"}
        system(environment, *self.class.pip, "install", *PIP_OPTIONS,
               "--python-version", Package::PYTHON_VERSION, *platforms.flatten,
               "--target", target, "-r", requirements)
      end

      def publish(unpacked, staging)
        ready = File.join(staging, "ready")
        @contents.parts.each { |part| keep(part, unpacked, ready) }
        missing = @contents.missing_from(ready).first
        raise LibraryError, "what pip fetched for #{@contents.title} has no #{missing}" if missing

        FileUtils.chmod_R("a+rX", ready)
        File.rename(destination, File.join(staging, "replaced")) if File.exist?(destination)
        File.rename(ready, destination)
      end

      def keep(part, unpacked, ready)
        source = File.join(unpacked, part.from)
        Dir.glob(part.patterns, base: source).uniq.each do |name|
          kept = File.join(ready, part.to, name)
          FileUtils.mkdir_p(File.dirname(kept))
          File.rename(File.join(source, name), kept)
          File.open(kept, &:fsync)
        end
      end
    end
  end
end
