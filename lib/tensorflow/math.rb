# frozen_string_literal: true

module TensorFlow
  # Python's tf.math.
  module Math
    extend Functions::Namespace

    functions do
      require_relative "math/unary"
      require_relative "math/binary"
      require_relative "math/reductions"
      require_relative "math/statistics"
      require_relative "math/segments"
      require_relative "math/special"
      require_relative "math/aliases"
    end
  end
end
