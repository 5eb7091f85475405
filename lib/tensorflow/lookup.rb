# frozen_string_literal: true

require_relative "lookup/key_value_tensor_initializer"
require_relative "lookup/static_hash_table"
require_relative "lookup/static_vocabulary_table"
require_relative "lookup/text_file_initializer"

module TensorFlow
  # Hash tables that ops can read, as in Python's `tf.lookup`.
  #
  # A table works eagerly, in traced functions, datasets and layers, and in a forked child. An
  # export holds its contents. It is freed once neither a program nor a trace refers to it.
  #
  # @example
  #   plans = Tf::Lookup::KeyValueTensorInitializer.new(%w[free pro], [0, 1])
  #   Tf::Lookup::StaticHashTable.new(plans, -1).lookup(%w[pro team]) # => [1, -1]
  module Lookup
  end
end
