# frozen_string_literal: true

module TensorFlow
  # Linear algebra, as in Python's `tf.linalg`.
  #
  # A matrix is the last two axes of a tensor, and any axes before them are a batch. So
  # `[..., m, n]` stands for one matrix of `m` rows or for many. Factorisations and solvers need
  # floats or complex numbers, and take plain Integers as floats.
  #
  # @example
  #   Tf::Linalg.det([[[2, 0], [0, 3]], [[1, 2], [3, 4]]]) # => [6.0, -2.0]
  module Linalg
    extend Functions::Namespace

    functions do
      require_relative "linalg/products"
      require_relative "linalg/diagonals"
      require_relative "linalg/decompositions"
      require_relative "linalg/determinants"
      require_relative "linalg/lu"
      require_relative "linalg/solvers"
      require_relative "linalg/tridiagonal"
      require_relative "linalg/exponential"
      require_relative "linalg/aliases"
    end
  end
end
