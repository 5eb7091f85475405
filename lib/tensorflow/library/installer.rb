# frozen_string_literal: true

require "fileutils"
require_relative "search"

module TensorFlow
  module Library
    # Fetches a Package and keeps its shared libraries. pip does the fetching, since it already
    # knows the user's mirrors and proxies, and checks hashes.
    class Installer
      PIPS = [%w[python3 -m pip], %w[pip3], %w[pip]].freeze
      PIP_OPTIONS = %w[
        --no-deps --no-compile --no-cache-dir --only-binary=:all: --require-hashes
      ].freeze

      def self.wanted?(build_arguments)
        opted_out = !["", "0", "false"].include?(ENV.fetch("TENSORFLOW_SKIP_DOWNLOAD", ""))
        !opted_out && !build_arguments.include?("--skip-download")
      end

      def self.pip
        found = PIPS.find { |pip| system(*pip, "--version", out: File::NULL, err: File::NULL) }
        return found if found

        raise LibraryError,
              "pip is needed to fetch the TensorFlow library; on Debian, install python3-pip. " \
              "To bring your own library, set TENSORFLOW_SKIP_DOWNLOAD=1 and TENSORFLOW_DIR."
      end

      def initialize(package, home = Search::HOME)
        @package = package
        @home = File.expand_path(home)
      end

      def destination = File.join(@home, Package.folder_name(@package.flavor))

      # The folder appears by one rename, so no cut-off or concurrent install leaves a part of it.
      def install(force: false)
        FileUtils.mkdir_p(@home, mode: 0o755)
        File.open(File.join(@home, ".lock"), File::RDWR | File::CREAT, 0o644) do |lock|
          lock.flock(File::LOCK_EX)
          next if File.directory?(destination) && !force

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

      # The paths of the files to keep.
      def fetch(staging)
        target = File.join(staging, "package")
        fetched = run_pip(staging, target)
        found = @package.kept.map { |pattern| Dir.glob(pattern, base: target) }
        if !fetched || found.any?(&:empty?)
          raise LibraryError, "pip could not fetch #{@package.name} #{@package.version}; " \
                              "its output is above. Try again with `tensorflow-ruby install`."
        end

        found.flatten.map { |name| File.join(target, name) }
      end

      def run_pip(staging, target)
        requirements = File.join(staging, "requirements.txt")
        File.write(requirements, @package.requirement)
        # pip unpacks over a gigabyte in TMPDIR, which is often a small RAM disk.
        environment = {"TMPDIR" => staging, "PIP_REQUIRE_VIRTUALENV" => "0", "PIP_USER" => "0"}
        system(environment, *self.class.pip, "install", *PIP_OPTIONS,
               "--python-version", Package::PYTHON_VERSION, "--platform", @package.platform,
               "--target", target, "-r", requirements)
      end

      def publish(files, staging)
        ready = File.join(staging, "ready")
        Dir.mkdir(ready)
        files.each { |file| File.open(file, &:fsync) }
        FileUtils.mv(files, ready)
        FileUtils.chmod_R("a+rX", ready)
        File.rename(destination, File.join(staging, "replaced")) if File.exist?(destination)
        File.rename(ready, destination)
      end
    end
  end
end
