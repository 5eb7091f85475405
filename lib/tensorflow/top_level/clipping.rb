# frozen_string_literal: true

# Limiting the size of values.
module TensorFlow
  class << self
    # `t` with each element moved into the range between the two bounds. The bounds are scalars, or
    # tensors that broadcast to the shape of `t`.
    #
    # @example
    #   Tf.clip_by_value([-5, 1, 5], 0, 2) # => [0, 1, 2]
    def clip_by_value(t, clip_value_min, clip_value_max)
      t, low, high = unify(t, clip_value_min, clip_value_max)
      result = maximum(minimum(t, high), low)
      same_shape!(t, result, "t and the clipped result")
      result
    end

    # `t` scaled down, if need be, so that its Euclidean norm is at most `clip_norm`. With `axes:`,
    # the norm is taken over those axes, and each slice is scaled on its own.
    #
    # @example
    #   Tf.clip_by_norm([3.0, 4.0], 1)                        # => [0.6, 0.8]
    #   Tf.clip_by_norm([[3.0, 4.0], [0.3, 0.4]], 1, axes: 1) # => [[0.6, 0.8], [0.3, 0.4]]
    def clip_by_norm(t, clip_norm, axes: nil)
      t = inexact(t)
      squares = reduce_sum(t * t, axis: axes, keepdims: true)
      # The inner `where` keeps the gradient at zero finite.
      length = where(squares > 0, sqrt(where(squares > 0, squares, 1)), squares)
      result = t * clip_norm / maximum(length, clip_norm)
      same_shape!(t, result, "t and the clipped result")
      result
    end

    # Scales several tensors, usually gradients, by one factor, so that the Euclidean norm of all
    # their elements together is at most `clip_norm`. Returns the Array of results, in which nil
    # stays nil, and the norm before clipping.
    #
    # Pass that norm as `use_norm:` if you have it already. If it is not finite, all results are
    # NaN.
    #
    # @example
    #   clipped, norm = Tf.clip_by_global_norm([[3.0], nil, [4.0]], 1)
    #   clipped # => [[0.6], nil, [0.8]]
    #   norm    # => 5.0
    def clip_by_global_norm(t_list, clip_norm, use_norm: nil)
      t_list = list(t_list, "t_list")
      norm, limit = unify(use_norm || Tf::Linalg.global_norm(t_list), clip_norm)
      scale = limit * minimum(1 / norm, 1 / limit)
      # This adds zero, or NaN when the norm is not finite.
      scale += norm - norm # rubocop:disable Lint/BinaryOperatorWithIdenticalOperands
      [t_list.map { |t| t && scaled_by(scale, inexact(t)) }, norm]
    end

    private

    def scaled_by(scale, x) = x * cast(scale, x.dtype)
  end
end
