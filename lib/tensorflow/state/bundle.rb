# frozen_string_literal: true

require_relative "atomic"

module TensorFlow
  # TensorFlow's checkpoint files: PREFIX.index, and the data files that it points into.
  class Bundle
    include Support

    attr_reader :prefix

    def initialize(prefix) = @prefix = File.expand_path(prefix)

    def exist? = File.file?("#{@prefix}.index")

    # Takes a dtype for each key.
    def read(dtypes)
      return [] if dtypes.empty?

      # The op would take the prefix for a pattern if it found no index.
      raise NotFoundError, "there is no checkpoint #{@prefix}" unless exist?

      Scope.eagerly { op(:RestoreV2, @prefix, dtypes.keys, [""] * dtypes.size, dtypes: dtypes.values) }
    end

    # A data file's name holds the number of shards. So the new bundle takes another number than the old one,
    # and replaces it in the one rename of the index.
    def write(tensors)
      Atomic.staging(@prefix) do |folder|
        draft = Scope.eagerly { save(tensors, folder, shards_in_use == 1 ? 2 : 1) }
        suffixes = draft.data_files.map { |file| file.delete_prefix(draft.prefix) }
        [*suffixes, ".index"].each { |suffix| Atomic.publish(draft.prefix + suffix, @prefix + suffix) }
        FileUtils.rm_f(data_files - suffixes.map { |suffix| @prefix + suffix })
      end
    end

    def delete = FileUtils.rm_f(["#{@prefix}.index", *data_files])

    protected

    def data_files
      folder, name = File.split(@prefix)
      Dir.children(folder).select { |entry| entry.b.start_with?("#{name}.data-".b) }.map { File.join(folder, _1) }
    rescue Errno::ENOENT
      []
    end

    private

    # A kill may have left both sets of data files. The index begins with its header, whose first field is the number.
    def shards_in_use = (File.binread("#{@prefix}.index", 5).getbyte(4) if exist? && File.size("#{@prefix}.index") > 4)

    def save(tensors, folder, shards)
      parts = [tensors, {"_SHARD_MARKER" => tensor(0)}].first(shards).each_with_index.map do |part, index|
        File.join(folder, "part#{index}").tap { |path| op(:SaveV2, path, part.keys, [""] * part.size, part.values) }
      end
      Bundle.new(File.join(folder, "merged")).tap { op(:MergeV2Checkpoints, parts, _1.prefix, delete_old_dirs: false) }
    end
  end
  private_constant :Bundle
end
