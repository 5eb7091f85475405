# frozen_string_literal: true

require_relative "../files/folder_lock"
require_relative "../files/plain_prefix"
require_relative "../files/atomic"
require_relative "bundle_index"

module TensorFlow
  module Formats
    # TensorFlow's checkpoint files: PREFIX.index, and the data files that it points into.
    class Bundle
      include Dispatch::Support

      INDEX = ".index"
      # TensorFlow's number for each dtype.
      DTYPE_CODES = %i[float double int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16 qint16
                       quint16 uint16 complex128 half resource variant uint32 uint64].each.with_index(1).to_h.freeze
      # A data file's name has five digits for their number.
      SHARD_COUNTS = 1..99_999

      attr_reader :prefix

      def initialize(prefix) = @prefix = Files::Paths.full(prefix)

      def exist? = File.file?(index_path)

      # No save replaces or deletes the files while the block runs. It is given a lambda like `read`.
      def reading
        Files::Paths.explaining("Cannot read #{@prefix}") do
          Files::FolderLock.reading(File.dirname(real.prefix)) do
            raise NotFoundError, "there is no checkpoint #{@prefix}" unless exist?

            Files::PlainPrefix.for(@prefix) { |plain| yield ->(dtypes) { read(plain, dtypes) } }
          end
        end
      end

      # The block runs once the files are in place, with no interrupt in between.
      def write(tensors)
        target = Files::Atomic.writing(@prefix) { real }
        Files::Atomic.staging(target.prefix) do |folder|
          drafted = draft(tensors, folder)
          Files::FolderLock.writing(File.dirname(target.prefix)) do
            target.replace_with(drafted, linked_from: self)
            yield if block_given?
          end
        end
      end

      # A data file's name holds the number of shards. So the new bundle takes another number than the old one, and
      # replaces it in the one rename of the index. The caller holds the folder's lock.
      def replace_with(drafted, linked_from: self)
        old_suffixes = data_suffixes(shards)
        drafted.add_shard if shards == 1
        suffixes = data_suffixes(drafted.shards)
        suffixes.each do |suffix|
          take(drafted, suffix, like: old_suffixes.first || INDEX)
          FileUtils.ln_sf(@prefix + suffix, linked_from.prefix + suffix) unless linked_from.prefix == @prefix
        end
        take(drafted, INDEX, like: INDEX)
        [self, linked_from].uniq.each { |bundle| bundle.remove((old_suffixes | own_suffixes) - suffixes) }
      end

      def delete = remove([INDEX, *data_suffixes(shards), *own_suffixes])

      protected

      def remove(suffixes) = FileUtils.rm_f(suffixes.map { |suffix| @prefix + suffix })

      # 0 where there is no sound index.
      def shards
        count = index.shards
        SHARD_COUNTS.cover?(count) ? count : 0
      rescue Errno::ENOENT, DataLossError
        0
      end

      def add_shard
        marker = "#{@prefix}-marker"
        Dispatch::Scope.eagerly do
          op(:SaveV2, marker, ["_SHARD_MARKER"], [""], [tensor(0)])
          op(:MergeV2Checkpoints, [@prefix, marker], "#{@prefix}-merged", delete_old_dirs: false)
        end
        @prefix += "-merged"
      end

      private

      def index_path = @prefix + INDEX
      def index = BundleIndex.new(File.binread(index_path))
      def data_suffixes(count) = Array.new(count) { |at| format(".data-%<at>05d-of-%<count>05d", at:, count:) }

      # Those that this class writes. A kill may have left both sets.
      def own_suffixes = data_suffixes(1) + data_suffixes(2)

      # Its data is synced at once, so that nobody waits for that while the lock is held.
      def draft(tensors, folder)
        prefix = File.join(folder, "draft")
        Dispatch::Scope.eagerly { op(:SaveV2, prefix, tensors.keys, [""] * tensors.size, tensors.values) }
        File.open(prefix + data_suffixes(1).first, &:fsync)
        Bundle.new(prefix)
      end

      # The bundle that a linked index leads to. A link to a file of another name, as in a cache, is no bundle's.
      def real
        target = Files::Paths.target(index_path)
        target != index_path && target.b.end_with?(INDEX) ? Bundle.new(target.byteslice(...-INDEX.size)) : self
      end

      def take(drafted, suffix, like:)
        Files::Atomic.finish(drafted.prefix + suffix, like: @prefix + like)
        File.rename(drafted.prefix + suffix, @prefix + suffix)
      end

      # Takes a dtype for each key, or nil for the stored one. Gives a tensor for each key.
      def read(plain_prefix, dtypes)
        return {} if dtypes.empty?

        stored = index if dtypes.value?(nil)
        types = dtypes.map { |key, dtype| dtype || DTYPE_CODES.key(stored.dtype_code(key)) || unknown_dtype!(key) }
        tensors = Dispatch::Scope.eagerly { op(:RestoreV2, plain_prefix, dtypes.keys, [""] * types.size, dtypes: types) }
        dtypes.keys.zip(tensors).to_h
      end

      def unknown_dtype!(key) = raise(UnimplementedError, "#{key} in #{@prefix} has a dtype that this gem lacks")
    end
  end
end
