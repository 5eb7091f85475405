# frozen_string_literal: true

module TensorFlow
  # Python's tf.linalg.
  module Linalg
    extend Functions::Namespace

    functions do
      %w[products diagonals decompositions solvers exponential].each { |file| require_relative "linalg/#{file}" }
    end

    forward :Tf, :einsum, :eye, :norm, :tensordot
    forward :Math, :l2_normalize
  end
end
