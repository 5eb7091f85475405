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
      # The key of the graph of its objects, and what that graph calls the value of a variable.
      GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
      VALUE_ATTRIBUTE = "VARIABLE_VALUE"
      # TensorFlow's number for each dtype.
      DTYPE_CODES = %i[
        float double int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16
        qint16 quint16 uint16 complex128 half resource variant uint32 uint64
      ].each.with_index(1).to_h.freeze
      # Each data file is one shard, and its name has five digits for the number of shards.
      SHARD_COUNTS = 1..99_999

      attr_reader :prefix

      def initialize(prefix) = @prefix = Files::Paths.full(prefix)

      def exist? = File.file?(index_path)

      # No save replaces or deletes the files while the block runs. It gets a lambda like `read`.
      def reading
        Files::Paths.explaining("Cannot read #{@prefix}") do
          Files::FolderLock.reading(File.dirname(link_target.prefix)) do
            raise NotFoundError, "there is no checkpoint #{@prefix}" unless exist?

            Files::PlainPrefix.for(@prefix) { |plain| yield ->(dtypes) { read(plain, dtypes) } }
          end
        end
      end

      # The block runs once the files are in place, with no interrupt in between.
      def write(tensors)
        target = Files::Atomic.writing(@prefix) { link_target }
        Files::Atomic.staging(target.prefix) do |folder|
          drafted = draft(tensors, folder)
          Files::FolderLock.writing(File.dirname(target.prefix)) do
            target.replace_with(drafted, linked_from: self)
            yield if block_given?
          end
        end
      end

      # Moves a drafted bundle into this one's place. The caller holds the folder's lock.
      #
      # A data file's name holds the number of shards. The draft is given another number than the
      # old bundle has, so both sets of data can exist, and one rename of the index switches over.
      def replace_with(drafted, linked_from: self)
        old_suffixes = data_suffixes(shards)
        drafted.add_shard if shards == 1
        suffixes = data_suffixes(drafted.shards)
        suffixes.each do |suffix|
          move_in(drafted, suffix, like: old_suffixes.first || INDEX)
          link_from(linked_from, suffix) unless linked_from.prefix == @prefix
        end
        move_in(drafted, INDEX, like: INDEX)
        stale = (old_suffixes | own_suffixes) - suffixes
        [self, linked_from].uniq.each { |bundle| bundle.remove(stale) }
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

      # Merges in a second shard, which holds only a marker.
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

      def data_suffixes(count)
        Array.new(count) { |shard| format(".data-%<shard>05d-of-%<count>05d", shard:, count:) }
      end

      # Those that this class writes. A kill may have left both sets.
      def own_suffixes = data_suffixes(1) + data_suffixes(2)

      # Its data is synced at once, so that nobody waits for that while the lock is held.
      def draft(tensors, folder)
        prefix = File.join(folder, "draft")
        slices = [""] * tensors.size
        Dispatch::Scope.eagerly { op(:SaveV2, prefix, tensors.keys, slices, tensors.values) }
        File.open(prefix + data_suffixes(1).first, &:fsync)
        Bundle.new(prefix)
      end

      # The bundle that a linked index leads to, or else this one. A link to a file of another name,
      # as in a download cache, leads to no bundle.
      def link_target
        target = Files::Paths.target(index_path)
        return self if target == index_path || !target.b.end_with?(INDEX)

        Bundle.new(target.byteslice(...-INDEX.size))
      end

      def link_from(other, suffix) = FileUtils.ln_sf(@prefix + suffix, other.prefix + suffix)

      def move_in(drafted, suffix, like:)
        Files::Atomic.finish(drafted.prefix + suffix, like: @prefix + like)
        File.rename(drafted.prefix + suffix, @prefix + suffix)
      end

      # Takes a dtype for each key, or nil for the stored one. Gives a tensor for each key.
      def read(plain_prefix, dtypes)
        return {} if dtypes.empty?

        stored = index if dtypes.value?(nil)
        types = dtypes.map { |key, dtype| dtype || stored_dtype(stored, key) }
        slices = [""] * types.size
        tensors = Dispatch::Scope.eagerly do
          op(:RestoreV2, plain_prefix, dtypes.keys, slices, dtypes: types)
        end
        dtypes.keys.zip(tensors).to_h
      end

      def stored_dtype(index, key)
        dtype = DTYPE_CODES.key(index.dtype_code(key))
        return dtype if dtype

        raise UnimplementedError, "#{key} in #{@prefix} has a dtype that this gem lacks"
      end
    end
  end
end
