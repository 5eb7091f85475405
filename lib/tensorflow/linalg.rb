# frozen_string_literal: true

module TensorFlow
  # Python's tf.linalg.
  module Linalg
    extend Functions::Namespace

    functions do
      require_relative "linalg/products"
      require_relative "linalg/diagonals"
      require_relative "linalg/decompositions"
      require_relative "linalg/solvers"
      require_relative "linalg/exponential"
      require_relative "linalg/aliases"
    end
  end
end
