# frozen_string_literal: true

# Norms, and clipping by them.
module TensorFlow
  class << self
    def clip_by_value(t, clip_value_min, clip_value_max)
      t, low, high = unify(t, clip_value_min, clip_value_max)
      maximum(minimum(t, high), low).tap { |result| same_shape!(t, result, "t and the clipped result") }
    end

    def clip_by_norm(t, clip_norm, axes: nil)
      t = inexact(t)
      squares = reduce_sum(t * t, axis: axes, keepdims: true)
      # The inner `where` keeps the gradient at zero finite.
      length = where(squares > 0, sqrt(where(squares > 0, squares, 1)), squares)
      (t * clip_norm / maximum(length, clip_norm)).tap { |result| same_shape!(t, result, "t and the clipped result") }
    end

    # Returns the clipped list, in which nil stays nil, and the global norm.
    def clip_by_global_norm(t_list, clip_norm, use_norm: nil)
      t_list = list(t_list, "t_list")
      norm, limit = unify(use_norm || Tf::Linalg.global_norm(t_list), clip_norm)
      # Adding norm - norm spreads NaN when the norm is not finite.
      scale = (limit * minimum(1 / norm, 1 / limit)) + (norm - norm) # rubocop:disable Lint/BinaryOperatorWithIdenticalOperands
      [t_list.map { |t| t && (inexact(t).then { |x| x * cast(scale, x.dtype) }) }, norm]
    end

    # `ord:` is :euclidean, :fro, or a positive number or infinity. Two axes make it a matrix norm.
    def norm(tensor, ord: "euclidean", axis: nil, keepdims: nil)
      x = inexact(tensor)
      axes = axis && axes_in(axis, rank_of(x))
      if axes && (axes.uniq != axes || axes.size > 2)
        invalid!("axis must be an Integer or two different ones, got #{axes}")
      end
      result = axes&.size == 2 ? matrix_norm(x, ord, *axes) : vector_norm(x, ord, axes)
      keepdims ? result : squeeze(result, axis: axes)
    end

    private

    def real_number?(value) = value.is_a?(Numeric) && value.real?

    def vector_norm(x, ord, axis)
      ord = 2 if !real_number?(ord) && option(ord, "the ord of a vector norm", "euclidean")
      invalid!("ord must be positive, got #{ord}") unless ord.positive?
      return sqrt(reduce_sum(x * Tf::Math.conj(x), axis:, keepdims: true)) if ord == 2

      result = if ord == 1
                 reduce_sum(abs(x), axis:, keepdims: true)
               elsif ord.infinite?
                 reduce_max(abs(x), axis:, keepdims: true)
               else
                 reduce_sum(abs(x)**ord, axis:, keepdims: true)**(1.0 / ord)
               end
      cast(result, x.dtype)
    end

    def matrix_norm(x, ord, rows, columns)
      return vector_norm(x, 2, [rows, columns]) if !real_number?(ord) && option(ord, "ord", "euclidean", "fro")
      return spectral_norm(x, rows, columns) if ord == 2

      unless [1, Float::INFINITY].include?(ord)
        invalid!("the ord of a matrix norm is :fro, 1, 2 or infinity, got #{ord}")
      end
      summed, largest = ord == 1 ? [rows, columns] : [columns, rows]
      cast(reduce_max(reduce_sum(abs(x), axis: summed, keepdims: true), axis: largest, keepdims: true), x.dtype)
    end

    def spectral_norm(x, *axes)
      singular = Tf::Linalg.svd(transpose(x, perm: [*0...rank_of(x)] - axes + axes), compute_uv: false)
      kept = dims(x).each_with_index.map { |size, axis| axes.include?(axis) ? 1 : size }
      cast(reshape(reduce_max(singular, axis: -1), kept), x.dtype)
    end
  end
end
