# frozen_string_literal: true

# The norms of vectors and matrices.
module TensorFlow
  class << self
    # The norm of all the elements, or of the vectors along one `axis:`, or of the matrices along a
    # pair of axes. `keepdims:` leaves those axes in the result, with size 1.
    #
    # For vectors, `ord:` is `"euclidean"`, a positive number, or `Float::INFINITY` for the largest
    # magnitude. For matrices it is one of these:
    #
    # - `"euclidean"` or `"fro"`: the root of the sum of all squares
    # - 1: the largest sum of magnitudes in a column
    # - 2: the largest singular value
    # - `Float::INFINITY`: the largest sum of magnitudes in a row
    #
    # @example
    #   Tf.norm([3, -4])                                 # => 5.0
    #   Tf.norm([[1, -2], [3, 4]], ord: 1, axis: 1)      # => [3.0, 7.0]
    #   Tf.norm([[1, -2], [3, 4]], ord: 1, axis: [0, 1]) # => 6.0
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

    # An `ord` as a number, or nil if it is one of these names for the Euclidean norm.
    def numeric_ord(ord, description, *names)
      return ord if ord.is_a?(Numeric) && ord.real?

      option(ord, description, *names)
      nil
    end

    def vector_norm(x, ord, axis)
      ord = numeric_ord(ord, "the ord of a vector norm", "euclidean") || 2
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
      case numeric_ord(ord, "ord", "euclidean", "fro")
      in nil then vector_norm(x, 2, [rows, columns])
      in 1 then largest_sum(x, rows, columns)
      in 2 then spectral_norm(x, rows, columns)
      in Float::INFINITY then largest_sum(x, columns, rows)
      else invalid!("the ord of a matrix norm is :fro, 1, 2 or infinity, got #{ord}")
      end
    end

    def largest_sum(x, summed_axis, other_axis)
      sums = reduce_sum(abs(x), axis: summed_axis, keepdims: true)
      cast(reduce_max(sums, axis: other_axis, keepdims: true), x.dtype)
    end

    def spectral_norm(x, *axes)
      batch_axes = [*0...rank_of(x)] - axes
      singular_values = Tf::Linalg.svd(transpose(x, perm: batch_axes + axes), compute_uv: false)
      shape = dims(x).each_with_index.map { |size, axis| axes.include?(axis) ? 1 : size }
      cast(reshape(reduce_max(singular_values, axis: -1), shape), x.dtype)
    end
  end
end
