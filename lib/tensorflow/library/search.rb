# frozen_string_literal: true

require_relative "package"

module TensorFlow
  # Where the TensorFlow library may be, best first.
  module LibrarySearch
    # Inside the gem, so that whoever can load the gem can load the library.
    HOME = File.expand_path("../../../vendor", __dir__)
    NAMES =
      if RUBY_PLATFORM.include?("darwin")
        %w[libtensorflow_cc.2.dylib libtensorflow.2.dylib libtensorflow.dylib].freeze
      else
        %w[libtensorflow_cc.so.2 libtensorflow.so.2 libtensorflow.so].freeze
      end

    module_function

    def folders
      chosen = ENV.fetch("TENSORFLOW_DIR", "")
      own = chosen.empty? ? [] : [File.expand_path(chosen), File.expand_path("lib", chosen)]
      own + %i[gpu cpu].map { |flavor| File.join(HOME, Package.folder_name(flavor)) }
    end

    def files = folders.product(NAMES).map { |parts| File.join(*parts) }.select { |path| File.file?(path) }

    # The bare names at the end go to the system's own search.
    def candidates(preferred) = preferred + files + NAMES
  end
  private_constant :LibrarySearch
end
