# frozen_string_literal: true

require_relative "../functions/python_constructor"
require_relative "arguments"

module TensorFlow
  module Lookup
    # A table's contents, from a list of keys and a list of their values.
    #
    # @example
    #   prices = {"free" => 0.0, "pro" => 9.5}
    #   initializer = Tf::Lookup::KeyValueTensorInitializer.new(prices.keys, prices.values)
    #   [initializer.key_dtype, initializer.value_dtype] # => [:string, :float]
    class KeyValueTensorInitializer
      extend Functions::PythonConstructor

      # `keys` and `values` are tensors or Arrays of one shape, with at least one element. Plain
      # Integers become int32, unless `key_dtype:` or `value_dtype:` says `:int64`. `name:` labels
      # nodes in Python, and here there are none to label.
      def initialize(keys, values, key_dtype: nil, value_dtype: nil, name: nil)
        @keys = Arguments.constant(keys, key_dtype, "keys")
        @values = Arguments.constant(values, value_dtype, "values")
        @name = name
        unless @keys.shape == @values.shape
          Arguments.invalid!("keys and values must have the same shape, " \
                             "got #{@keys.shape} and #{@values.shape}")
        end
        Arguments.invalid!("a table needs at least one key") if @keys.element_count.zero?
        Arguments.check_dtypes(@keys.dtype, @values.dtype)
      end

      # The dtype of the keys.
      def key_dtype = @keys.dtype

      # The dtype of the values.
      def value_dtype = @values.dtype

      # @api private
      def contents = [@keys, @values]
    end
  end
end
