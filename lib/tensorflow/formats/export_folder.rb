# frozen_string_literal: true

require_relative "bundle"
require_relative "../files/folder_swap"

module TensorFlow
  module Formats
    # Puts a SavedModel's files into a folder, and leaves whatever else is there alone.
    class ExportFolder
      GRAPH = "saved_model.pb"
      # What Python writes about a graph, which would be untrue of the next one.
      DESCRIPTIONS = %w[fingerprint.pb keras_metadata.pb].freeze

      attr_reader :path

      def initialize(given)
        path = Files::Paths.full(given)
        Files::Atomic.writing(path) do
          @path = Files::Paths.real_target(path)
          Files::FolderLock.reading(@path) { check_replaceable }
        end
      end

      def write(graph, tensors)
        Files::Atomic.staging(@path) do |staging|
          draft = File.join(staging, "export")
          write_draft(draft, graph, tensors)
          next if create(draft)

          Files::FolderLock.writing(@path) do
            check_replaceable
            Files::FolderSwap.for(@path, staging) { |folder| update(folder, draft) }
          end
        end
      end

      private

      def variables_in(folder) = Bundle.new(File.join(folder, "variables", "variables"))

      def check_replaceable
        return if !File.exist?(@path) || File.file?(File.join(@path, GRAPH)) || empty_folder?

        raise AlreadyExistsError,
              "#{@path} holds something other than a SavedModel; export to a new folder"
      end

      # A waiting export's queue file does not count.
      def empty_folder?
        File.directory?(@path) && Files::Paths.children(@path).all?(Files::FolderLock::QUEUE)
      end

      def write_draft(draft, graph, tensors)
        FileUtils.mkdir_p(File.join(draft, "variables"))
        variables_in(draft).write(tensors) if tensors.any?
        Files::Atomic.write(File.join(draft, GRAPH), graph)
      end

      # False where the folder exists, even if another export has only just made it.
      def create(draft)
        !File.exist?(@path) && File.rename(draft, @path)
      rescue Errno::EEXIST, Errno::ENOTEMPTY
        false
      end

      # Where FolderSwap has to work in place, a kill may stop this halfway. So the old graph is
      # emptied first and the new one comes last: no graph is ever loaded with another's variables.
      def update(folder, draft)
        graph, new_graph = [folder, draft].map { |place| File.join(place, GRAPH) }
        blank = File.join(draft, "blank")
        File.write(blank, "")
        [blank, new_graph].each { |file| Files::Atomic.finish(file, like: graph) }
        FileUtils.mkdir_p(File.join(folder, "variables"))
        check_writable(File.join(folder, "variables"))
        File.rename(blank, graph)
        replace_variables(variables_in(folder), variables_in(draft))
        FileUtils.rm_f(DESCRIPTIONS.map { |name| File.join(folder, name) })
        File.rename(new_graph, graph)
      end

      def replace_variables(old, drafted) = drafted.exist? ? old.replace_with(drafted) : old.delete

      def check_writable(folder)
        raise Errno::EACCES, folder unless File.writable?(folder)
      end
    end
  end
end
