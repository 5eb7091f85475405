# frozen_string_literal: true

require_relative "sparse_tensor"

module TensorFlow
  # Functions of a {SparseTensor}, as in Python's `tf.sparse`.
  module Sparse
    extend Functions::Namespace

    functions { require_relative "sparse/conversions" }
  end
end
