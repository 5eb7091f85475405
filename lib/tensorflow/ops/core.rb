# frozen_string_literal: true

require_relative "namespace"
require_relative "python_arguments"

# The top-level functions.
module TensorFlow
  extend Namespace

  functions do
    %w[creation casting shaping joining slicing scattering ordering clipping contraction blocks resources]
      .each { |file| require_relative "core/#{file}" }
  end

  forward :Math, *%i[abs acos acosh add add_n argmax argmin asin asinh atan atan2 atanh cos cosh cumsum divide equal exp
                     floor floordiv floormod greater greater_equal less less_equal logical_and logical_not logical_or
                     maximum minimum multiply negative not_equal pow reduce_all reduce_any reduce_logsumexp reduce_max
                     reduce_mean reduce_min reduce_prod reduce_sum round scalar_mul sigmoid sign sin sinh sqrt square
                     subtract tan tanh truediv]
  forward :Linalg, :eig, :eigvals, :matmul, matrix_square_root: :sqrtm
  forward :Strings, :as_string
end
