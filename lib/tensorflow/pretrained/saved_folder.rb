# frozen_string_literal: true

require_relative "checkpoint"

module TensorFlow
  module Pretrained
    # Writes a model's files into a folder, in what readers see as one step.
    class SavedFolder
      SHARD = /\Amodel-\d+-of-\d+\.safetensors\z/

      def initialize(given)
        path = Files::Paths.full(given)
        @path = Files::Atomic.writing(path) { Files::Paths.real_target(path) }
      end

      # `files` has the bytes of each, by name. Gives the folder's path.
      def write(files, tensors)
        Files::Atomic.staging(@path) do |staging|
          draft = File.join(staging, "model")
          names = write_draft(draft, files, tensors)
          next if create(draft)

          Files::FolderLock.writing(@path) do
            check_replaceable
            Files::FolderSwap.for(@path, staging) { |folder| update(folder, draft, names) }
          end
        end
        @path
      end

      private

      def write_draft(draft, files, tensors)
        files.each { |name, bytes| File.binwrite(place(draft, name), bytes) }
        Native.write_safetensors(place(draft, Checkpoint::WEIGHTS), tensors.keys, tensors.values)
        [*files.keys, Checkpoint::WEIGHTS].each do |name|
          Files::Atomic.finish(File.join(draft, name), like: File.join(@path, name))
        end
      end

      def place(folder, name) = File.join(folder, name).tap { FileUtils.mkdir_p(File.dirname(_1)) }

      # False if something is there, which another save may just have put.
      def create(draft)
        !File.exist?(@path) && File.rename(draft, @path)
      rescue Errno::ENOTEMPTY, Errno::EEXIST
        false
      end

      def check_replaceable
        if File.directory?(@path)
          names = Files::Paths.children(@path) - [Files::FolderLock::QUEUE]
          return if names.empty? || names.intersect?([Checkpoint::WEIGHTS, Checkpoint::INDEX])
        end
        raise FailedPreconditionError,
              "Cannot write #{@path}: it is neither an empty folder nor a pretrained model"
      end

      # A file of the old model that stayed would be read as part of the new one. Others stay.
      def update(folder, draft, names)
        shards = Files::Paths.children(folder).select { |name| SHARD.match?(name.b) }
        names.each { |name| File.rename(File.join(draft, name), place(folder, name)) }
        FileUtils.rm_f((Checkpoint::SMALL_FILES + shards - names).map { File.join(folder, _1) })
      end
    end
    private_constant :SavedFolder
  end
end
