# frozen_string_literal: true

require_relative "static_hash_table"

module TensorFlow
  module Lookup
    # Maps a vocabulary's keys to their ids, and hashes any other key into one of some further ids.
    # Those start at the vocabulary's size, and are the same as in Python.
    #
    # @example
    #   ids = Tf::Lookup::KeyValueTensorInitializer.new(%w[free pro], [0, 1], value_dtype: :int64)
    #   table = Tf::Lookup::StaticVocabularyTable.new(ids, 1)
    #   table.lookup(%w[pro team]) # => [1, 2]
    #   table.size                 # => 3
    class StaticVocabularyTable
      extend Functions::PythonConstructor

      # What the inner table gives for a key that it lacks.
      MISSING = -1
      private_constant :MISSING

      # The dtype of the keys that `lookup` takes.
      attr_reader :key_dtype

      # The name that it was given, or `"hash_table"`.
      attr_reader :name

      # `initializer` has string or int64 keys and int64 values. With nil, every key is hashed.
      # `num_oov_buckets` is the number of further ids. `lookup_key_dtype:` lets a table of int64
      # keys take integers of another dtype. The other options are StaticHashTable's.
      def initialize(initializer, num_oov_buckets, lookup_key_dtype: nil, name: nil,
                     experimental_is_anonymous: true)
        @bucket_count = Arguments.count(num_oov_buckets, "num_oov_buckets")
        @name = -(name || "hash_table").to_s
        if initializer
          check_ids(initializer)
          @table = StaticHashTable.new(initializer, MISSING, name:, experimental_is_anonymous:)
        end
        @key_dtype = Native.dtype(lookup_key_dtype || own_key_dtype)
        check_key_dtype
      end

      # Always `:int64`.
      def value_dtype = :int64

      # The id of each key. It takes and gives what `StaticHashTable#lookup` does.
      def lookup(keys, name: nil)
        Arguments.map_keys(keys, key_dtype) do |flat|
          ids = ids_of(Tf.cast(flat, own_key_dtype))
          name ? Tf.identity(ids, name:) : ids
        end
      end

      # As `lookup`.
      def [](keys) = lookup(keys)

      # The number of ids, the further ones included, as an int64 scalar.
      def size = Arguments.tensor((@table ? @table.size.value : 0) + @bucket_count, :int64)

      # Its name, the dtype of its keys and its size.
      def inspect = "#<#{self.class} #{name.inspect} #{key_dtype} => int64 size=#{size.value}>"

      private

      def own_key_dtype = @table ? @table.key_dtype : :string

      def check_ids(initializer)
        Arguments.check_initializer(initializer)
        dtypes = [initializer.key_dtype, initializer.value_dtype]
        return if dtypes in [:string | :int64, :int64]

        Arguments.invalid!("a vocabulary has string or int64 keys and int64 values, got " \
                           "#{dtypes.join(" and ")}; give its initializer those dtypes")
      end

      def check_key_dtype
        integers = Dispatch::Support::INTEGER_RANGES.key?(key_dtype)
        return if own_key_dtype == :string ? key_dtype == :string : integers

        Arguments.invalid!("lookup_key_dtype #{key_dtype} does not suit #{own_key_dtype} keys")
      end

      def ids_of(keys)
        texts = keys.dtype == :string ? keys : Strings.as_string(keys)
        buckets = Strings.to_hash_bucket_fast(texts, @bucket_count)
        return buckets unless @table

        ids = @table.lookup(keys)
        Tf.where(ids.ne(MISSING), x: ids, y: buckets + @table.size)
      end

      def marshal_dump
        [Serialization::StoredTensor::VERSION, @table, @bucket_count, key_dtype, name]
      end

      def marshal_load(fields)
        Serialization::StoredTensor.check_version(fields, "table")
        _version, @table, @bucket_count, @key_dtype, @name = fields
      end
    end
  end
end
