# frozen_string_literal: true

require_relative "package"

module TensorFlow
  module Library
    # Where the libraries may be, best first.
    module Search
      # Inside the gem, so that whoever can load the gem can load the library.
      HOME = File.expand_path("../../../vendor", __dir__)
      NAMES =
        if RUBY_PLATFORM.include?("darwin")
          %w[libtensorflow_cc.2.dylib libtensorflow.2.dylib libtensorflow.dylib].freeze
        else
          %w[libtensorflow_cc.so.2 libtensorflow.so.2 libtensorflow.so].freeze
        end
      LITE_NAME = RUBY_PLATFORM.include?("darwin") ? "libLiteRt.dylib" : "libLiteRt.so"

      module_function

      # The folders that TENSORFLOW_DIR stands for, and any others relative to it.
      def user_folders(*relatives)
        folder = ENV.fetch("TENSORFLOW_DIR", "")
        return [] if folder.empty?

        [".", "lib", *relatives].map { |relative| File.expand_path(relative, folder) }
      end

      def folders
        user_folders + %i[gpu cpu].map { |flavor| File.join(HOME, Package.folder_name(flavor)) }
      end

      # `install --dir` puts the two libraries' folders side by side.
      def lite_paths
        name = Package.folder_name(:lite)
        places = [*user_folders("../#{name}"), File.join(HOME, name)]
        places.map { |folder| File.join(folder, LITE_NAME) }
      end

      def lite_file = lite_paths.find { |path| File.file?(path) }

      def files
        paths = folders.product(NAMES).map { |folder, name| File.join(folder, name) }
        paths.select { |path| File.file?(path) }
      end

      # The bare names at the end go to the system's own search.
      def candidates(preferred) = preferred + files + NAMES
    end
  end
end
