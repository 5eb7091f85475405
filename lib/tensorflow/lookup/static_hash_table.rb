# frozen_string_literal: true

require_relative "../functions/python_constructor"
require_relative "arguments"
require_relative "fixed_table"

module TensorFlow
  module Lookup
    # Maps keys to values, and any other key to a default. It never changes, so threads may share
    # it, and so does a `dup`. Marshal stores its contents.
    #
    # @example
    #   prices = Tf::Lookup::KeyValueTensorInitializer.new(%w[free pro], [0.0, 9.5])
    #   table = Tf::Lookup::StaticHashTable.new(prices, -1)
    #   table[[%w[pro team]]] # => [[9.5, -1.0]]
    #   table.size            # => 2
    class StaticHashTable
      extend Functions::PythonConstructor

      # The scalar tensor that a missing key gives.
      attr_reader :default_value

      # The name that it was given, or `"hash_table"`.
      attr_reader :name

      # Fills it now, even inside a trace. A key that comes with two different values raises
      # FailedPreconditionError. Every table is anonymous in Python's sense, whatever
      # `experimental_is_anonymous:` says.
      def initialize(initializer, default_value, name: nil, experimental_is_anonymous: true) # rubocop:disable Lint/UnusedMethodArgument
        Arguments.check_initializer(initializer)
        @default_value = Arguments.constant(default_value, initializer.value_dtype, "default_value")
        unless @default_value.shape.empty?
          Arguments.invalid!("default_value must be a scalar, got shape #{@default_value.shape}")
        end
        @name = -(name || "hash_table").to_s
        @table = FixedTable.new(*Dispatch::Scope.eagerly { initializer.contents })
      end

      # The dtype of the keys.
      def key_dtype = @table.key_dtype

      # The dtype of the values.
      def value_dtype = @default_value.dtype

      # The value of each key, in the keys' shape. Plain keys take the table's dtype, and a tensor
      # must have it. A RaggedTensor or a SparseTensor gives one of the same layout.
      def lookup(keys, name: nil)
        Arguments.map_keys(keys, key_dtype) { |flat| @table.find(flat, @default_value, name) }
      end

      # As `lookup`.
      def [](keys) = lookup(keys)

      # The number of keys, as an int64 scalar.
      def size = @table.size

      # A vector of the keys and a vector of their values, in no particular order.
      #
      # @example
      #   squares = Tf::Lookup::KeyValueTensorInitializer.new([2, 3], [4, 9])
      #   keys, values = Tf::Lookup::StaticHashTable.new(squares, 0).export
      #   keys.to_a.zip(values.to_a).sort # => [[2, 4], [3, 9]]
      def export = @table.contents

      # Its name, its dtypes and its size.
      def inspect
        "#<#{self.class} #{name.inspect} #{key_dtype} => #{value_dtype} size=#{size.value}>"
      end

      private

      def marshal_dump = [Serialization::StoredTensor::VERSION, *export, default_value, name]

      def marshal_load(fields)
        Serialization::StoredTensor.check_version(fields, "table")
        _version, keys, values, @default_value, @name = fields
        @table = FixedTable.new(keys, values)
      end
    end
  end
end
