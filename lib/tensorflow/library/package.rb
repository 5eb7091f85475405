# frozen_string_literal: true

require_relative "../values/errors"

module TensorFlow
  # One of Google's Python packages, which hold the only official builds of the C library.
  class Package
    VERSION = "2.22.0"
    # Any one will do, as the shared libraries need no Python; it selects the file that the hashes pin.
    PYTHON_VERSION = "3.12"

    attr_reader :name, :platform, :sha256, :flavor

    def initialize(name, platform, flavor, sha256)
      @name = name
      @platform = platform
      @flavor = flavor
      @sha256 = sha256
    end

    PINNED = [
      [/\Ax86_64-linux(-gnu)?\z/, new("tensorflow-cpu", "manylinux_2_27_x86_64", :cpu,
                                      "364fb2fb3b2273f9489685ecc43372068f388339fbbe15a6637f78e60b253334")],
      [/\Ax86_64-linux(-gnu)?\z/, new("tensorflow", "manylinux_2_27_x86_64", :gpu,
                                      "f27fe0cc44131c88943ab59a1b3f9339c0be7c9b83b8540b547387c8900c7dae")],
      [/\Aaarch64-linux(-gnu)?\z/, new("tensorflow", "manylinux_2_27_aarch64", :cpu,
                                       "9a86a175f3dc1cff8f550a861fe40fae4eb2c161cc300e7afb236433bc838e48")],
      [/\Aarm64-darwin/, new("tensorflow", "macosx_12_0_arm64", :cpu,
                             "ab6d7f097da34647b41abdcb4ae4cdf95ae02d440e74fb8749504606b885f848")]
    ].freeze

    def self.find(flavor, ruby_platform = RUBY_PLATFORM)
      _, package = PINNED.find { |pattern, candidate| candidate.flavor == flavor && pattern.match?(ruby_platform) }
      package or raise LibraryError, "Google has no #{flavor.upcase} build of TensorFlow for #{ruby_platform}. " \
                                     "Install with TENSORFLOW_SKIP_DOWNLOAD=1 and set TENSORFLOW_DIR to your own build."
    end

    def self.folder_name(flavor) = "tensorflow-#{VERSION}-#{flavor}"

    def requirement = "#{name}==#{VERSION} --hash=sha256:#{sha256}"
  end
  private_constant :Package
end
