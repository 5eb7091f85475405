# frozen_string_literal: true

require_relative "cuda_package"
require_relative "search"

module TensorFlow
  module Library
    # What one stored folder holds, and the packages that it comes from.
    class Contents
      # Files that move from a folder of the unpacked packages to one of the stored folder. Each
      # pattern must match.
      Part = Struct.new(:from, :to, :patterns)
      TENSORFLOW_FILES = %w[libtensorflow_cc.* libtensorflow_framework.*
                            THIRD_PARTY_NOTICES.txt].freeze

      class << self
        def tensorflow(gpu:)
          return with_cuda if gpu

          new("TensorFlow #{Package::VERSION}", "tensorflow-ruby install", [Package.find(:cpu)],
              [Part.new("tensorflow", "", TENSORFLOW_FILES)])
        end

        def lite(accelerator:)
          names = [Search::LITE_NAME, *(Search::LITE_GPU_NAME if accelerator)]
          command = "tensorflow-ruby install --lite#{" --gpu" if accelerator}"
          new("LiteRT #{Package::LITE_VERSION}", command, [Package.find(:lite)],
              [Part.new("ai_edge_litert", "", names)])
        end

        private

        # TensorFlow looks for NVIDIA's libraries, ptxas and libdevice in ../nvidia from its own
        # files. So those go into lib/, and one folder holds it all.
        def with_cuda
          cuda = CudaPackage::PINNED.flat_map do |package|
            [Part.new(package.folder, package.stored_folder, package.patterns),
             Part.new(package.licence_folder, package.folder, ["{License.txt,LICENSE}"])]
          end
          new("TensorFlow #{Package::VERSION} with CUDA", "tensorflow-ruby install --gpu",
              [Package.find(:gpu), *CudaPackage::PINNED],
              [Part.new("tensorflow", "lib", TENSORFLOW_FILES), *cuda])
        end
      end

      # `command` is the one that stores it.
      attr_reader :title, :command, :packages, :parts

      def initialize(title, command, packages, parts)
        @title = title
        @command = command
        @packages = packages
        @parts = parts
      end

      def folder_name = Package.folder_name(packages.first.flavor)

      # The patterns that no file of the folder matches.
      def missing_from(folder)
        patterns = parts.flat_map do |part|
          part.patterns.map { |pattern| part.to.empty? ? pattern : "#{part.to}/#{pattern}" }
        end
        patterns.select { |pattern| Dir.glob(pattern, base: folder).empty? }
      end
    end
  end
end
