# frozen_string_literal: true

# The kinds of division that are not in Math.
module TensorFlow
  class << self
    # `x / y` for floats and complex numbers, element by element. For integers, see `truediv`.
    #
    # @example
    #   Tf.realdiv([1.0, 3.0], 2.0) # => [0.5, 1.5]
    def realdiv(x, y) = op(:RealDiv, x, y)

    # `x / y` rounded towards zero, element by element. `floordiv` rounds down, as Ruby does.
    #
    # @example
    #   Tf.truncatediv([7, -7], 2) # => [3, -3]
    def truncatediv(x, y) = op(:TruncateDiv, x, y)

    # What `truncatediv` leaves over. It has the sign of `x`, like Ruby's `remainder`.
    #
    # @example
    #   Tf.truncatemod([7, -7], 2) # => [1, -1]
    def truncatemod(x, y) = op(:TruncateMod, x, y)
  end
end
