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
      # LiteRT's accelerator for GPUs, which lies beside it.
      LITE_GPU_NAME =
        if RUBY_PLATFORM.include?("darwin")
          "libLiteRtMetalAccelerator.dylib"
        else
          "libLiteRtWebGpuAccelerator.so"
        end

      module_function

      # The folders that TENSORFLOW_DIR stands for, and any others relative to it.
      def user_folders(*relatives)
        folder = ENV.fetch("TENSORFLOW_DIR", "")
        return [] if folder.empty?

        [".", "lib", *relatives].map { |relative| File.expand_path(relative, folder) }
      end

      # A CUDA build that was stored without its CUDA libraries has no lib/.
      def folders
        gpu, cpu = %i[gpu cpu].map { |flavor| File.join(HOME, Package.folder_name(flavor)) }
        user_folders + [File.join(gpu, "lib"), gpu, cpu]
      end

      # `install --dir` puts the two libraries' folders side by side.
      def user_lite_paths
        folders = user_folders("../#{Package.folder_name(:lite)}")
        folders.map { |folder| File.join(folder, LITE_NAME) }
      end

      def lite_paths = [*user_lite_paths, File.join(HOME, Package.folder_name(:lite), LITE_NAME)]

      def lite_file = lite_paths.find { |path| File.file?(path) }

      # The user's own copy counts as it is, since no stored one would take its place.
      def lite_found?(accelerator:)
        file = lite_file
        return false unless file
        return true if !accelerator || user_lite_paths.include?(file)

        File.file?(File.join(File.dirname(file), LITE_GPU_NAME))
      end

      def files
        paths = folders.product(NAMES).map { |folder, name| File.join(folder, name) }
        paths.select { |path| File.file?(path) }
      end

      # Whether LiteRT is there without TensorFlow. A TENSORFLOW_DIR that leads to neither is a
      # mistake instead.
      def serving_only?
        paths = user_folders.empty? ? lite_paths : user_lite_paths
        files.empty? && paths.any? { |path| File.file?(path) }
      end

      # The bare names at the end go to the system's own search.
      def candidates(preferred) = preferred + files + NAMES
    end
  end
end
