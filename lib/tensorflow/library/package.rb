# frozen_string_literal: true

require_relative "../errors"
require_relative "../library"

module TensorFlow
  module Library
    # One of Google's Python packages, which hold the only official builds of the C libraries.
    class Package
      VERSION = "2.22.0"
      LITE_VERSION = "2.1.6"
      # The shared libraries need no Python. This only selects the file that each hash pins.
      PYTHON_VERSION = "3.12"

      attr_reader :name, :platform, :sha256, :flavor

      def initialize(name, platform, flavor, sha256)
        @name = name
        @platform = platform
        @flavor = flavor
        @sha256 = sha256
      end

      # For each of pip's platforms, the values of RUBY_PLATFORM that it runs on.
      RUBY_PLATFORMS = {
        "manylinux_2_27_x86_64" => /\Ax86_64-linux(-gnu)?\z/,
        "manylinux_2_27_aarch64" => /\Aaarch64-linux(-gnu)?\z/,
        "macosx_12_0_arm64" => /\Aarm64-darwin/
      }.freeze

      PINNED = [
        new("tensorflow-cpu", "manylinux_2_27_x86_64", :cpu,
            "364fb2fb3b2273f9489685ecc43372068f388339fbbe15a6637f78e60b253334"),
        new("tensorflow", "manylinux_2_27_x86_64", :gpu,
            "f27fe0cc44131c88943ab59a1b3f9339c0be7c9b83b8540b547387c8900c7dae"),
        new("tensorflow", "manylinux_2_27_aarch64", :cpu,
            "9a86a175f3dc1cff8f550a861fe40fae4eb2c161cc300e7afb236433bc838e48"),
        new("tensorflow", "macosx_12_0_arm64", :cpu,
            "ab6d7f097da34647b41abdcb4ae4cdf95ae02d440e74fb8749504606b885f848"),
        new("ai-edge-litert", "manylinux_2_27_x86_64", :lite,
            "0156d9051c9a2500cd4c4ecedb77676eff0b45bd8efb1001e8e730a8cd0db4ee"),
        new("ai-edge-litert", "manylinux_2_27_aarch64", :lite,
            "e8aa6393e1293fac837f764b5a9ba3ef81bb16068c94a2068d9dfb109a24e3b9"),
        new("ai-edge-litert", "macosx_12_0_arm64", :lite,
            "5adf0c9afde6151dc7f2989d039c800f3060d98d40bb5dfc95e426ad4eb3680b")
      ].freeze

      def self.find(flavor, ruby_platform = RUBY_PLATFORM)
        found = PINNED.find do |package|
          package.flavor == flavor && RUBY_PLATFORMS.fetch(package.platform).match?(ruby_platform)
        end
        return found if found

        raise LibraryError,
              "Google has no #{flavor.upcase} build of TensorFlow for #{ruby_platform}. " \
              "Install with TENSORFLOW_SKIP_DOWNLOAD=1 and set TENSORFLOW_DIR to your own build."
      end

      def self.folder_name(flavor)
        flavor == :lite ? "litert-#{LITE_VERSION}" : "tensorflow-#{VERSION}-#{flavor}"
      end

      def version = flavor == :lite ? LITE_VERSION : VERSION
      def requirement = "#{name}==#{version} --hash=sha256:#{sha256}"
    end
  end
end
