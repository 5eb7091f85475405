# frozen_string_literal: true

module TensorFlow
  # Arithmetic, reductions and special functions, as in Python's `tf.math`.
  #
  # A function takes tensors, variables, numbers and nested Arrays. Operands broadcast and share
  # one dtype, which plain values take from a tensor among them. Where only floats make sense,
  # plain Integers become floats, and an integer tensor raises. Any parameter may go by position
  # or by name, and `name:` names the result's node in a graph.
  #
  # @example
  #   Tf::Math.sqrt([4, 9]) # => [2.0, 3.0]
  #   Tf::Math.sqrt(Tf.constant([4, 9])) # raises Tf::InvalidArgumentError
  #   Tf::Math.reduce_sum([[1, 2], [3, 4]], 0) # => [4, 6]
  module Math
    extend Functions::Namespace

    functions do
      require_relative "math/unary"
      require_relative "math/complex"
      require_relative "math/trigonometry"
      require_relative "math/binary"
      require_relative "math/comparisons"
      require_relative "math/reductions"
      require_relative "math/ordering"
      require_relative "math/scans"
      require_relative "math/statistics"
      require_relative "math/segments"
      require_relative "math/special"
      require_relative "math/aliases"
    end
  end
end
