# frozen_string_literal: true

require_relative "functions/loop_steps"
require_relative "functions/namespace"
require_relative "functions/python_arguments"

# The top-level functions.
module TensorFlow
  extend Functions::Namespace

  functions do
    %w[creation casting shaping joining slicing scattering ordering clipping contraction blocks resources
       control_flow graphs]
      .each { |file| require_relative "top_level/#{file}" }
  end

  %w[configuration devices tracing gradients models].each { |file| require_relative "top_level/#{file}" }

  forward :Math, *%i[abs acos acosh add add_n argmax argmin asin asinh atan atan2 atanh cos cosh cumsum divide equal exp
                     floor floordiv floormod greater greater_equal less less_equal logical_and logical_not logical_or
                     maximum minimum multiply negative not_equal pow reduce_all reduce_any reduce_logsumexp reduce_max
                     reduce_mean reduce_min reduce_prod reduce_sum round scalar_mul sigmoid sign sin sinh sqrt square
                     subtract tan tanh truediv]
  forward :Linalg, :eig, :eigvals, :matmul, matrix_square_root: :sqrtm
  forward :Strings, :as_string
end
